// A module that api.hip loads at run time. It needs no headers.

extern "C" {

__attribute__((device)) int offset = 100;

// The arguments differ in size, so that there is padding between them.
__attribute__((global)) void number(char step, int* out, short base) {
    int i = __builtin_amdgcn_workgroup_id_x() * 32 + __builtin_amdgcn_workitem_id_x();
    out[i] = offset + base + i * step;
}
}
