// Mistakes that a GPU often lets pass. The argument names one; the program prints what came of it.

#include <hip/hip_runtime.h>
#include <string.h>

#include "check.h"

constexpr int N = 100;

extern "C" __global__ void increment(float* data) { data[threadIdx.x] += 1; }

extern "C" __global__ void stage(float* data) {
    extern __shared__ float staged[];
    staged[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = staged[0];
}

// The first threads wait for a flag that the others raise only after the barrier.
extern "C" __global__ void deadlock(volatile float* flag) {
    if (threadIdx.x < 64) {
        while (*flag == 0) {}
    }
    __syncthreads();
    *flag = 1;
}

// The same, with a loop that stores as it waits.
extern "C" __global__ void busy_deadlock(volatile float* data) {
    if (threadIdx.x < 64) {
        while (data[0] == 0) data[1] = 7;
    }
    __syncthreads();
    data[0] = 1;
}

// No mistake: every workgroup but the last waits for it, passing barriers meanwhile.
extern "C" __global__ void await_last(volatile float* flag) {
    if (blockIdx.x == gridDim.x - 1) *flag = 1;
    while (*flag == 0) __syncthreads();
}

// All lanes read the same four elements, so this is one scalar load.
extern "C" __global__ void largest(const float* __restrict__ data, float* __restrict__ result) {
    *result = fmaxf(fmaxf(data[0], data[1]), fmaxf(data[2], data[3]));
}

static const char* synchronize() { return hipGetErrorName(hipDeviceSynchronize()); }

int main(int, char** argv) {
    auto is = [&](const char* name) { return !strcmp(argv[1], name); };
    float *data, *other, *pinned, host[N + 1] = {};
    hipStream_t producer, consumer;
    OK(hipMalloc(&data, N * sizeof(float)) || hipHostMalloc(&pinned, sizeof(float)));
    OK(hipStreamCreate(&producer) || hipStreamCreate(&consumer));
    *pinned = 0;

    if (is("overrun")) {
        increment<<<1, N + 1>>>(data);
        puts(synchronize());
    } else if (is("underrun")) {
        increment<<<1, N>>>(data - 1);
        puts(synchronize());
    } else if (is("stale")) {
        OK(hipFree(data) || hipMalloc(&other, N * sizeof(float)));
        increment<<<1, N>>>(data);
        puts(synchronize());
    } else if (is("pageable")) {
        increment<<<1, N>>>(host);
        puts(synchronize());
    } else if (is("foreign")) {
        OK(hipSetDevice(1));
        increment<<<1, N>>>(data);
        puts(synchronize());
    } else if (is("array")) {
        hipArray_t array;
        hipChannelFormatDesc format = hipCreateChannelDesc<float>();
        CHECK(format.x == 32 && format.y == 0 && format.f == hipChannelFormatKindFloat);
        puts(hipGetErrorName(hipMallocArray(&array, &format, 4)));
    } else if (is("lds")) {
        stage<<<1, N, (N - 1) * sizeof(float)>>>(data);
        puts(synchronize());
    } else if (is("long-copy")) {
        puts(hipGetErrorName(hipMemcpy(host, data, N * sizeof(float) + 1, hipMemcpyDeviceToHost)));
    } else if (is("double-free")) {
        OK(hipFree(data));
        puts(hipGetErrorName(hipFree(data)));
    } else if (is("uninitialised")) {
        increment<<<1, N>>>(data);
        OK(hipMemcpy(host, data, sizeof(float), hipMemcpyDeviceToHost));
        printf("%g\n", __builtin_fabsf(host[0]));
    } else if (is("no-sync")) {
        increment<<<1, 1>>>(pinned);
        float early = *pinned;
        OK(hipDeviceSynchronize());
        printf("%g then %g\n", early, *pinned);
    } else if (is("no-event")) {
        OK(hipMemset(data, 0, sizeof(float)));
        increment<<<1, 1, 0, producer>>>(data);
        OK(hipMemcpyAsync(pinned, data, sizeof(float), hipMemcpyDeviceToHost, consumer));
        increment<<<1, 1, 0, producer>>>(data + 1);
        OK(hipDeviceSynchronize());
        printf("%g\n", *pinned);
    } else if (is("stale-async")) {
        OK(hipMallocAsync(&other, sizeof(float), producer) || hipFreeAsync(other, producer));
        increment<<<1, 1, 0, consumer>>>(other);
        puts(synchronize());
    } else if (is("scalar-overrun")) {
        OK(hipMalloc(&other, 3 * sizeof(float)));
        largest<<<1, 1>>>(other, data);
        puts(synchronize());
    } else if (is("busy-barrier")) {
        OK(hipMemset(data, 0, sizeof(float)));
        busy_deadlock<<<1, 128>>>(data);
        puts(synchronize());
    } else if (is("await-last")) {
        await_last<<<8, 128>>>(pinned);
        puts(synchronize());
    } else if (is("barrier")) {
        deadlock<<<1, 128>>>(pinned);
        puts(synchronize());
    } else if (is("abandoned")) {
        increment<<<1, N>>>(data);
    } else if (is("reset")) {
        increment<<<1, N + 1>>>(data);
        printf("%s ", synchronize());
        printf("%s ", synchronize());
        OK(hipDeviceReset());
        increment<<<1, 1>>>(pinned);
        puts(synchronize());
    } else {
        return 2;
    }
}
