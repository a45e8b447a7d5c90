// What only a real runtime does with its driver. The first argument names a case.

#include <hip/hip_runtime.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <vector>

#include "check.h"

constexpr int N = 256;

__global__ void add(int* data, int amount) { data[blockIdx.x * blockDim.x + threadIdx.x] += amount; }

template <int WORDS> __global__ void spill(int* data, int step) {
    volatile int local[WORDS];
    for (int i = 0; i < WORDS; i += step) local[i] = i + threadIdx.x;
    data[threadIdx.x] = local[WORDS - step];
}

__global__ void trap() { __builtin_trap(); }

static int* zeros(size_t count = N) {
    int* data;
    OK(hipMalloc(&data, count * sizeof(int)) || hipMemset(data, 0, count * sizeof(int)));
    OK(hipDeviceSynchronize());
    return data;
}

static bool all_are(int expected, const int* device, hipStream_t stream = 0) {
    std::vector<int> host(N);
    OK(hipMemcpyAsync(host.data(), device, N * sizeof(int), hipMemcpyDeviceToHost, stream));
    OK(hipStreamSynchronize(stream));
    return host == std::vector<int>(N, expected);
}

// Each way in which one piece of work reads what another wrote. Prints those that saw stale data.
static void coherence() {
    hipStream_t first, second;
    hipEvent_t done;
    hipGraph_t graph;
    hipGraphExec_t replay;
    OK(hipStreamCreate(&first) || hipStreamCreate(&second) || hipEventCreate(&done));
    auto expect = [](const char* reader, bool is_right) { is_right || puts(reader); };

    int* data = zeros();
    add<<<1, N, 0, first>>>(data, 1);
    expect("copy", all_are(1, data, first));

    data = zeros();
    for (int i = 0; i < 2; i++) add<<<1, N, 0, first>>>(data, 1);
    expect("kernel", all_are(2, data, first));

    data = zeros();
    add<<<1, N, 0, first>>>(data, 1);
    OK(hipEventRecord(done, first) || hipStreamWaitEvent(second, done, 0));
    expect("stream", all_are(1, data, second));

    data = zeros();
    OK(hipStreamBeginCapture(first, hipStreamCaptureModeGlobal));
    for (int i = 0; i < 2; i++) add<<<1, N, 0, first>>>(data, 1);
    OK(hipStreamEndCapture(first, &graph) || hipGraphInstantiate(&replay, graph, nullptr, nullptr, 0));
    OK(hipGraphLaunch(replay, first) || hipGraphLaunch(replay, first));
    expect("graph", all_are(4, data, first));
}

// The last needs more than the runtime lets a queue keep, so it is lent for one dispatch.
static void scratch() {
    int *data = zeros(), last;
    auto check = [&](int expected) {
        OK(hipMemcpy(&last, data + 63, sizeof last, hipMemcpyDeviceToHost));
        CHECK(last == expected + 63);
    };
    for (int round = 0; round < 2; round++) {
        spill<64><<<1, 64>>>(data, 1), check(63);
        spill<1024><<<1, 64>>>(data, 16), check(1008);
        spill<16384><<<1, 64>>>(data, 256), check(16128);
    }
}

// Enough to wrap each ring around, and copies that are long enough for the copy engines.
static void volume() {
    int* data = zeros();
    for (int i = 0; i < 20000; i++) add<<<1, N>>>(data, 1);
    CHECK(all_are(20000, data));

    constexpr size_t WIDTH = 3000, PITCH = 4096, ROWS = 1500, ALL = PITCH * ROWS;
    std::vector<int> pageable(ALL), back(ALL);
    int *pinned, *large = zeros(ALL);
    OK(hipHostMalloc(&pinned, 4 * ALL));
    for (size_t i = 0; i < ALL; i++) pageable[i] = i, pinned[i] = -1;
    OK(hipMemcpy(large, pageable.data(), 4 * ALL, hipMemcpyHostToDevice));
    OK(hipMemcpy2D(pinned + 7, 4 * PITCH, large + 2, 4 * PITCH, 4 * WIDTH, ROWS, hipMemcpyDeviceToHost));
    for (size_t i = 0; i < ALL; i++) CHECK(pinned[i] == (i % PITCH - 7 < WIDTH ? int(i) - 5 : -1));
    OK(hipMemcpy(large, pinned, 4 * ALL, hipMemcpyHostToDevice));
    OK(hipMemcpy(back.data(), large, 4 * ALL, hipMemcpyDeviceToHost));
    CHECK(!memcmp(back.data(), pinned, 4 * ALL));
}

// One piece of memory at two addresses, and then a kernel that runs from one piece into the next.
static void virtual_memory() {
    hipMemAllocationProp wanted = {.type = hipMemAllocationTypePinned};
    wanted.location = {hipMemLocationTypeDevice, 0};
    hipMemAccessDesc access = {wanted.location, hipMemAccessFlagsProtReadWrite};
    hipMemGenericAllocationHandle_t piece;
    size_t size;
    char* start;
    OK(hipMemGetAllocationGranularity(&size, &wanted, hipMemAllocationGranularityMinimum));
    OK(hipMemAddressReserve((void**)&start, 2 * size, 0, nullptr, 0));
    OK(hipMemCreate(&piece, size, &wanted, 0));
    for (char* at : {start, start + size}) {
        OK(hipMemMap(at, size, 0, piece, 0) || hipMemSetAccess(at, size, &access, 1));
    }
    OK(hipMemset(start, 0, size));
    add<<<2, N>>>((int*)(start + size) - N, 3);
    CHECK(all_are(3, (int*)start));
    OK(hipMemUnmap(start, size) || hipMemUnmap(start + size, size) || hipMemRelease(piece));
    OK(hipMemAddressFree(start, 2 * size));
}

static void sharing() {
    int pipes[2], status, *data;
    hipIpcMemHandle_t handle;
    OK(pipe(pipes));
    if (fork() == 0) {
        close(pipes[1]);  // Or a parent that fails would leave this read waiting.
        CHECK(read(pipes[0], &handle, sizeof handle) == sizeof handle);
        OK(hipIpcOpenMemHandle((void**)&data, handle, hipIpcMemLazyEnablePeerAccess));
        add<<<1, N>>>(data, 5);
        OK(hipDeviceSynchronize() || hipIpcCloseMemHandle(data));
        exit(0);
    }
    data = zeros(1 << 20);
    OK(hipIpcGetMemHandle(&handle, data));
    CHECK(write(pipes[1], &handle, sizeof handle) == sizeof handle);
    CHECK(wait(&status) > 0 && status == 0 && all_are(5, data));
}

static void wild() {
    add<<<1, N>>>((int*)0x1234000, 1);
    puts(hipGetErrorName(hipDeviceSynchronize()));
}

static void trapped() {
    trap<<<1, 1>>>();
    puts(hipGetErrorName(hipDeviceSynchronize()));
}

static void unsynchronised() { spill<64><<<1, 64>>>(zeros(), 1); }

int main(int, char** argv) {
    struct { const char* name; void (*run)(); } cases[] = {
        {"coherence", coherence}, {"scratch", scratch}, {"volume", volume}, {"virtual", virtual_memory},
        {"sharing", sharing}, {"wild", wild}, {"trap", trapped}, {"unsynchronised", unsynchronised}};
    for (auto it : cases) {
        if (!strcmp(it.name, argv[1])) {
            it.run();
            puts("done");
        }
    }
}
