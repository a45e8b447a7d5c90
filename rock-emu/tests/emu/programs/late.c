// Starts HIP, and only then opens each library or module that the arguments name, as the crates do.
// An argument that is an option of hipRTC compiles a module with it.

#include <dlfcn.h>
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>
#include <string.h>

#include "check.h"

int main(int count, char** arguments) {
    OK(hipInit(0));
    for (int i = 1; i < count; i++) {
        if (strstr(arguments[i], "served")) {
            void* library = dlopen(arguments[i], RTLD_NOW);
            CHECK(library);
            ((void (*)(void))dlsym(library, "launch_everywhere"))();
        } else if (arguments[i][0] == '-') {
            hiprtcProgram program;
            hipModule_t module;
            static char code[1 << 16];
            OK(hiprtcCreateProgram(&program, "__global__ void one(int* it) { *it = 1; }", "one.hip", 0, 0, 0));
            OK(hiprtcCompileProgram(program, 1, (const char**)arguments + i) || hiprtcGetCode(program, code));
            puts(hipGetErrorName(hipModuleLoadData(&module, code)));
        } else {
            hipModule_t module;
            puts(hipGetErrorName(hipModuleLoad(&module, arguments[i])));
        }
    }
}
