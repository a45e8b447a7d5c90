// Launches a kernel on each device, and prints what came of it. Built as a library too.

#include <hip/hip_runtime.h>

#include "check.h"

// Each library that is built from this file has a variable of its own.
static __managed__ int answer = 41;

static __global__ void compute(char* chip) {
#ifdef __HIP_DEVICE_COMPILE__
    __builtin_memcpy(chip, __amdgcn_processor__, sizeof __amdgcn_processor__);
#endif
    answer = 42;
}

extern "C" void launch_everywhere() {
    int count;
    OK(hipGetDeviceCount(&count));
    for (int device = 0; device < count; device++) {
        char* chip;
        OK(hipSetDevice(device) || hipHostMalloc(&chip, 64));
        answer = 0;
        compute<<<1, 1>>>(chip);
        hipError_t status = hipGetLastError();
        OK(hipDeviceSynchronize());
        CHECK(status != hipSuccess || answer == 42);
        puts(status == hipSuccess ? chip : hipGetErrorName(status));
    }
}
