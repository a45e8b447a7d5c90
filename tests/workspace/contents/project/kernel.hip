// Prints a greeting and four square roots. They need the device libraries, and on the host the
// C++ library and 16-bit floats.

#include <hip/hip_runtime.h>

#include <iostream>
#include <vector>

#ifndef GREETING
#define GREETING "roots"
#endif

__global__ void roots(_Float16* values) {
    float odd = 2 * threadIdx.x + 1;
    values[threadIdx.x] = sqrtf(odd * odd / 4);
}

int main() {
    std::vector<_Float16> host(4);
    _Float16* device;
    if (hipMalloc(&device, 8) != hipSuccess) return 1;
    roots<<<1, 4>>>(device);
    if (hipMemcpy(host.data(), device, 8, hipMemcpyDeviceToHost) != hipSuccess) return 1;
    std::cout << GREETING;
    for (float value : host) std::cout << ' ' << value;
    std::cout << '\n';
}
