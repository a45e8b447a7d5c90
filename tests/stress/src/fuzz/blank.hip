// Room for the instructions under test, which are written over the first of these.
extern "C" __attribute__((global)) void blank() { asm volatile(".rept 16\ns_endpgm\n.endr"); }
