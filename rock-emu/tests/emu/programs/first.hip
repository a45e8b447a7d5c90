// What people's first kernels do: print, allocate, assert and synchronise a grid.

#include <assert.h>
#include <hip/hip_runtime.h>
#include <hip/hip_cooperative_groups.h>
#include <string.h>

#include "check.h"

constexpr int BLOCKS = 6, THREADS = 96, ALL = BLOCKS * THREADS;

__device__ int rank() { return blockIdx.x * blockDim.x + threadIdx.x; }

#define EVERY_CONVERSION                                                                     \
    printf("%12s %.2s %d %5u %#llx %c %-8.3f| %e %*d %s 100%%\n", "wide", "cut short here", \
           -1, 2u, 1ull << 40, 'x', 0.5f, 1e-300, \
           4, 7, "a string that is too long for one packet, which holds 56 bytes")

__global__ void convert(int* count) { *count = EVERY_CONVERSION; }

__global__ void greet() { printf("hello from thread %d\n", rank()); }

// Sizes from both sides of 3072 bytes, above which each allocation is a call to the host.
__device__ int length(int owner) { return owner % 97 ? 1 + owner % 40 : 800 + owner; }

__global__ void allocate(int** lists) {
    int* list = lists[rank()] = new int[length(rank())];
    for (int i = 0; i < length(rank()); i++) list[i] = rank() + i;
}

__global__ void check_and_free(int** lists, int* wrong) {
    int owner = ALL - 1 - rank();
    for (int i = 0; i < length(owner); i++) atomicAdd(wrong, lists[owner][i] != owner + i);
    delete[] lists[owner];
}

__global__ void allocate_bytes(void** out, size_t size) { *out = malloc(size); }

__global__ void positive(int value) { assert(value > 0 && "it must be positive"); }

// Every round, each thread takes its number from the next block's.
__global__ void rotate(int* data, int rounds) {
    auto grid = cooperative_groups::this_grid();
    data[rank()] = grid.is_valid() ? rank() : -1;
    while (rounds--) {
        grid.sync();
        int next = data[(rank() + THREADS) % ALL];
        grid.sync();
        data[rank()] = next;
    }
}

int main(int, char** argv) {
    auto is = [&](const char* name) { return !strcmp(argv[1], name); };
    int *data, **lists;
    OK(hipHostMalloc(&data, ALL * sizeof *data) || hipHostMalloc(&lists, ALL * sizeof *lists));
    *data = 0;

    if (is("conversions")) {
        int count = EVERY_CONVERSION;
        convert<<<1, 1>>>(data);
        OK(hipDeviceSynchronize());
        CHECK(*data == count);
    } else if (is("greetings")) {
        greet<<<BLOCKS, THREADS>>>();
        OK(hipDeviceSynchronize());
    } else if (is("malloc")) {
        for (int round = 0; round < 2; round++) {
            allocate<<<BLOCKS, THREADS>>>(lists);
            check_and_free<<<BLOCKS, THREADS>>>(lists, data);
        }
        OK(hipDeviceSynchronize());
        CHECK(*data == 0);
        allocate_bytes<<<1, 1>>>((void**)lists, size_t(1) << 45);
        OK(hipDeviceSynchronize());
        CHECK(*lists == nullptr);
    } else if (is("stale-malloc")) {
        allocate<<<BLOCKS, THREADS>>>(lists);
        for (int round = 0; round < 2; round++) check_and_free<<<BLOCKS, THREADS>>>(lists, data);
        puts(hipGetErrorName(hipDeviceSynchronize()));
    } else if (is("assert")) {
        positive<<<1, 1>>>(1);
        OK(hipDeviceSynchronize());
        positive<<<1, 1>>>(0);
        puts(hipGetErrorName(hipDeviceSynchronize()));
    } else if (is("grid-sync")) {
        int rounds = 4;
        void* arguments[] = {&data, &rounds};
        OK(hipLaunchCooperativeKernel((void*)rotate, BLOCKS, THREADS, arguments, 0, 0));
        OK(hipDeviceSynchronize());
        for (int i = 0; i < ALL; i++) CHECK(data[i] == (i + rounds * THREADS) % ALL);
    } else if (is("uncooperative")) {
        rotate<<<BLOCKS, THREADS>>>(data, 1);
        puts(hipGetErrorName(hipDeviceSynchronize()));
    } else {
        return 2;
    }
}
