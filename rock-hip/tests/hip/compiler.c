// hipRTC and comgr in a few lines. The "code" is the name HOME and the options that were given.
#include <stdio.h>
#include <string.h>

static char code[4096];

int amd_comgr_get_isa_count(size_t* count) { return *count = 2, 0; }
int amd_comgr_get_isa_name(size_t index, const char** name) {
  return *name = index ? "amdgcn-amd-amdhsa--gfx906" : "amdgcn-amd-amdhsa--gfx1036", 0;
}

int hiprtcCreateProgram(void** program) { return *program = code, 0; }
int hiprtcDestroyProgram(void) { return 0; }
int hiprtcCompileProgram(void* program, int count, const char* const* options) {
  int used = snprintf(code, sizeof code, "%s", HOME);
  for (int i = 0; i < count; i++) used += snprintf(code + used, sizeof code - used, " %s", options[i]);
  return 0;
}
int hiprtcGetCodeSize(void* program, size_t* size) { return *size = strlen(code), 0; }
int hiprtcGetCode(void* program, char* out) { return strcpy(out, code), 0; }
