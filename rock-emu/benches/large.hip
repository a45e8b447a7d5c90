// Prints the seconds of the quickest of several launches of one large kernel, the wait included.

#include <hip/hip_runtime.h>

#include <chrono>
#include <vector>

#include "../tests/emu/programs/check.h"

constexpr int N = 768, TILE = 16, ROUNDS = 5;

__global__ void square(const float* a, float* c) {
    __shared__ float left[TILE][TILE], right[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
    float sum = 0;
    for (int k = 0; k < N; k += TILE) {
        left[y][x] = a[row * N + k + x];
        right[y][x] = a[(k + y) * N + column];
        __syncthreads();
        for (int i = 0; i < TILE; i++) sum += left[y][i] * right[i][x];
        __syncthreads();
    }
    c[row * N + column] = sum;
}

int main() {
    std::vector<float> host(N * N, 1);
    float *a, *c;
    size_t bytes = N * N * sizeof(float);
    OK(hipMalloc(&a, bytes) || hipMalloc(&c, bytes));
    OK(hipMemcpy(a, host.data(), bytes, hipMemcpyHostToDevice));
    std::chrono::duration<double> best = std::chrono::hours(1);
    for (int round = 0; round < ROUNDS; round++) {
        auto start = std::chrono::steady_clock::now();
        square<<<dim3(N / TILE, N / TILE), dim3(TILE, TILE)>>>(a, c);
        OK(hipDeviceSynchronize());
        best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
    }
    OK(hipMemcpy(host.data(), c, bytes, hipMemcpyDeviceToHost));
    CHECK(host == std::vector<float>(N * N, N));
    printf("%f\n", best.count());
}
