// Correct uses of HIP. The first argument names a case, and the second is a module's file.

#include <hip/hip_runtime.h>
#include <hip/hip_deprecated.h>
#include <hip/hip_ext.h>
#include <hip/hiprtc.h>
#include <sched.h>
#include <string.h>

#include "check.h"

constexpr int N = 64;
static const char* module_file;
// The HIP-level emulator refuses misuse that the real runtime does not notice.
static bool is_strict;

__device__ int counter = 5;
__constant__ int table[4];
__managed__ int total = 40;

__global__ void add(int* data, int amount) { data[blockIdx.x * blockDim.x + threadIdx.x] += amount; }

__global__ void reverse(int* data) {
    extern __shared__ int staged[];
    staged[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}

__global__ void __launch_bounds__(64) use_variables() { total += ++counter + table[3]; }

__global__ void wave_size(int* out) { *out = warpSize; }

static int* zeros() {
    int* data;
    OK(hipMalloc(&data, N * sizeof(int)));
    OK(hipMemset(data, 0, N * sizeof(int)));
    return data;
}

static int fetch(const int* device) {
    int value;
    OK(hipMemcpy(&value, device, sizeof value, hipMemcpyDeviceToHost));
    return value;
}

static void properties() {
    int count, value;
    OK(hipGetDeviceCount(&count));
    CHECK(count == 2 && hipSetDevice(2) == hipErrorInvalidDevice);
    for (int device = 0; device < count; device++) {
        hipDeviceProp_t now;
        hipDeviceProp_tR0000 old;
        OK(hipGetDeviceProperties(&now, device));
        OK(hipGetDevicePropertiesR0000(&old, device));
        int number = atoi(now.gcnArchName + 3);
        CHECK(now.warpSize == (number < 1000 ? 64 : 32) && old.gcnArch == number);
        CHECK(now.cooperativeLaunch == (number != 803) && now.integrated == (number == 1036));
        CHECK(!strcmp(now.gcnArchName, old.gcnArchName) && now.totalGlobalMem == old.totalGlobalMem);
        OK(hipDeviceGetAttribute(&value, hipDeviceAttributeMultiprocessorCount, device));
        CHECK(value == now.multiProcessorCount && value > 0);
        char text[16];
        OK(hipDeviceGetPCIBusId(text, sizeof text, device));
        OK(hipDeviceGetByPCIBusId(&value, text));
        CHECK(value == device && hipDeviceGetName(text, 5, device) == hipSuccess && strlen(text) == 4);
    }
    OK(hipRuntimeGetVersion(&value));
    CHECK(value == HIP_VERSION);
    void* function;
    OK(hipGetProcAddress("hipGetDeviceCount", &function, HIP_VERSION, 0, nullptr));
    OK(reinterpret_cast<hipError_t (*)(int*)>(function)(&value));
    CHECK(value == 2);

    hipFuncAttributes attributes;
    int grid, block;
    OK(hipFuncGetAttributes(&attributes, (const void*)use_variables));
    OK(hipOccupancyMaxPotentialBlockSize(&grid, &block, use_variables));
    CHECK(attributes.maxThreadsPerBlock == 64 && block == 1024 && grid > 0);
    OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&value, reverse, 64, 32 << 10));
    CHECK(value == 2);
}

static void errors() {
    void* memory;
    CHECK(hipMalloc(&memory, size_t(1) << 50) == hipErrorOutOfMemory);
    CHECK(hipPeekAtLastError() == hipErrorOutOfMemory && hipGetLastError() == hipErrorOutOfMemory);
    OK(hipGetLastError());
    CHECK(hipStreamCreate(nullptr) == hipErrorInvalidValue);
    OK(hipMalloc(&memory, 0));
    OK(hipGetLastError());
    add<<<0, N>>>(nullptr, 0);
    CHECK(hipGetLastError() == hipErrorInvalidValue);
    CHECK(hipLaunchKernel((const void*)errors, 1, 1, nullptr, 0, 0) == hipErrorInvalidDeviceFunction);
    CHECK(!strcmp(hipGetErrorName(hipErrorNotReady), "hipErrorNotReady"));
    CHECK(!strcmp(hipGetErrorString(hipErrorOutOfMemory), "out of memory"));
}

static void launches() {
    int *data = zeros(), amount = 10;
    void* arguments[] = {&data, &amount};
    add<<<2, N / 2>>>(data, 1);
    OK(hipGetLastError());
    OK(hipLaunchKernel((const void*)add, 1, N, arguments, 0, 0));
    amount = 100;
    int cooperates;
    OK(hipDeviceGetAttribute(&cooperates, hipDeviceAttributeCooperativeLaunch, 0));
    hipError_t status = hipLaunchCooperativeKernel((const void*)add, 1, N, arguments, 0, 0);
    CHECK(status == (cooperates ? hipSuccess : hipErrorLaunchFailure));
    if (!cooperates) add<<<1, N>>>(data, amount);
    OK(hipConfigureCall(1, 1));
    OK(hipSetupArgument(&data, sizeof data, 0));
    OK(hipSetupArgument(&amount, sizeof amount, sizeof data));
    OK(hipLaunchByPtr((const void*)add));
    reverse<<<1, N, N * sizeof(int)>>>(data);
    CHECK(fetch(data) == 111 && fetch(data + N - 1) == 211);
}

static void modules() {
    hipModule_t module;
    hipFunction_t number;
    OK(hipModuleLoad(&module, module_file));
    CHECK(hipModuleGetFunction(&number, module, "absent") == hipErrorNotFound);
    OK(hipModuleGetFunction(&number, module, "number"));
    struct { char step; int* out; short base; } packed = {2, zeros(), 1000};
    void* listed[] = {&packed.step, &packed.out, &packed.base};
    OK(hipModuleLaunchKernel(number, 2, 1, 1, 32, 1, 1, 0, 0, listed, nullptr));
    CHECK(fetch(packed.out + 63) == 1226);

    void* offset;
    size_t size;
    OK(hipModuleGetGlobal(&offset, &size, module, "offset"));
    CHECK(size == sizeof(int));
    OK(hipMemsetD32(offset, 7, 1));
    size = sizeof packed;
    void* extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     HIP_LAUNCH_PARAM_END};
    // This form counts threads, and the kernel was compiled for whole workgroups.
    CHECK(hipExtModuleLaunchKernel(number, 40, 1, 1, 32, 1, 1, 0, 0, nullptr, extra) == hipErrorInvalidValue);
    OK(hipExtModuleLaunchKernel(number, 32, 1, 1, 32, 1, 1, 0, 0, nullptr, extra));
    CHECK(fetch(packed.out + 31) == 1069 && fetch(packed.out + 32) == 1164);
    OK(hipModuleUnload(module));
    if (is_strict) CHECK(hipModuleLaunchKernel(number, 1, 1, 1, 1, 1, 1, 0, 0, listed, nullptr) == hipErrorInvalidHandle);
}

static void compiled() {
    const char* source = "extern \"C\" __global__ void answer(int* out) { *out = 42; }";
    hiprtcProgram program;
    size_t size;
    OK(hiprtcCreateProgram(&program, source, "answer.hip", 0, nullptr, nullptr));
    // With no target given, hipRTC asks the runtime for the current device's.
    OK(hiprtcCompileProgram(program, 0, nullptr) || hiprtcGetCodeSize(program, &size));
    char* code = (char*)malloc(size);
    OK(hiprtcGetCode(program, code) || hiprtcDestroyProgram(&program));

    hipModule_t module;
    hipFunction_t answer;
    int* out = zeros();
    void* arguments[] = {&out};
    OK(hipModuleLoadData(&module, code));
    free(code);
    OK(hipModuleGetFunction(&answer, module, "answer"));
    OK(hipModuleLaunchKernel(answer, 1, 1, 1, 1, 1, 1, 0, 0, arguments, nullptr));
    CHECK(fetch(out) == 42);
}

static void variables() {
    int value = 1000;
    size_t size;
    OK(hipGetSymbolSize(&size, table));
    CHECK(size == sizeof table && total == 40);
    OK(hipMemcpyToSymbol(table, &value, sizeof value, 3 * sizeof value));
    CHECK(hipMemcpyToSymbol(table, &value, sizeof value, sizeof table - 3) == hipErrorInvalidValue);
    use_variables<<<1, 1>>>();
    OK(hipMemcpyFromSymbol(&value, counter, sizeof value));
    CHECK(value == 6 && total == 1046);
    // Each device has its own copy of a device variable.
    OK(hipSetDevice(1));
    OK(hipMemcpyFromSymbol(&value, counter, sizeof value));
    CHECK(value == 5);
}

static void memory() {
    constexpr size_t size = N * sizeof(int);
    static int registered[N];
    int *pinned, *managed, *ordered, *pooled;
    hipMemPool_t pool;
    hipMemPoolProps wanted = {.allocType = hipMemAllocationTypePinned,
                              .location = {hipMemLocationTypeDevice, 0}, .maxSize = size};
    OK(hipHostMalloc(&pinned, size));
    OK(hipMallocManaged(&managed, size));
    OK(hipHostRegister(registered, size, 0));
    if (is_strict) CHECK(hipHostRegister(registered + 1, 4, 0) == hipErrorHostMemoryAlreadyRegistered);
    OK(hipMallocAsync(&ordered, size, 0));
    OK(hipMemPoolCreate(&pool, &wanted));
    CHECK(hipMallocFromPoolAsync(&pooled, size + 1, pool, 0) == hipErrorOutOfMemory);
    OK(hipMallocFromPoolAsync(&pooled, size, pool, 0));

    // On a machine with a gfx8 GPU, the real runtime maps registered memory at another address.
    int* mapped;
    OK(hipHostGetDevicePointer((void**)&mapped, registered, 0));
    struct { int* data; hipMemoryType type; } kinds[] = {
        {pinned, hipMemoryTypeHost}, {managed, hipMemoryTypeManaged}, {mapped, hipMemoryTypeHost},
        {ordered, hipMemoryTypeDevice}, {pooled, hipMemoryTypeDevice}};
    hipPointerAttribute_t found;
    for (auto kind : kinds) {
        OK(hipMemsetD16Async(kind.data, 1, 2 * N));
        add<<<1, N>>>(kind.data, 2);
        CHECK(fetch(kind.data + N - 1) == 0x10003);
        OK(hipPointerGetAttributes(&found, kind.data + 1));
        CHECK(found.type == kind.type && found.devicePointer == kind.data + 1);
    }
    OK(hipHostFree(pinned) || hipFree(managed) || hipHostUnregister(registered));
    OK(hipFreeAsync(ordered, 0) || hipFreeAsync(pooled, 0) || hipDeviceSynchronize());
    OK(hipPointerGetAttributes(&found, registered));
    CHECK(found.type == hipMemoryTypeUnregistered);

    uint64_t now, most;
    size_t available, all;
    OK(hipMemPoolGetAttribute(pool, hipMemPoolAttrUsedMemCurrent, &now));
    OK(hipMemPoolGetAttribute(pool, hipMemPoolAttrUsedMemHigh, &most));
    OK(hipMemGetInfo(&available, &all) || hipMemPoolDestroy(pool));
    CHECK(now == 0 && most == size && (is_strict ? available == all : available < all));
}

static void pitched() {
    char host[3][4][5], plane[2][2] = {{'a', 'b'}, {'c', 'd'}};
    hipPitchedPtr box;
    OK(hipMalloc3D(&box, make_hipExtent(5, 4, 3)));
    char* start = (char*)box.ptr;
    OK(hipMemset3D(box, '.', make_hipExtent(5, 4, 3)));
    OK(hipMemset2D(start + 4 * box.pitch + 3, box.pitch, '#', 2, 3));
    OK(hipMemcpy2D(start + 9 * box.pitch + 1, box.pitch, plane, 2, 2, 2, hipMemcpyHostToDevice));
    CHECK(hipMemcpy2D(start, box.pitch, plane, 1, 2, 2, hipMemcpyDefault) == hipErrorInvalidPitchValue);

    memset(host, ' ', sizeof host);
    hipMemcpy3DParms copy = {.srcPos = {1, 0, 1}, .srcPtr = box, .dstPos = {0, 1, 0},
                             .dstPtr = make_hipPitchedPtr(host, 5, 5, 4), .extent = {4, 3, 2},
                             .kind = hipMemcpyDeviceToHost};
    OK(hipMemcpy3DAsync(&copy));
    OK(hipStreamSynchronize(0));
    CHECK(!memcmp(host, "     ..## ..## ..## " "     .... ab.. cd.. " "     ", 45));

    hip_Memcpy2D corner = {.srcXInBytes = 2, .srcY = 9, .srcMemoryType = hipMemoryTypeDevice,
                           .srcDevice = start, .srcPitch = box.pitch, .dstMemoryType = hipMemoryTypeHost,
                           .dstHost = plane, .dstPitch = 2, .WidthInBytes = 2, .Height = 2};
    OK(hipMemcpyParam2D(&corner));
    CHECK(!memcmp(plane, "b.d.", 4));

    CHECK(hipMemcpy(host, plane, 4, hipMemcpyDeviceToHost) == hipErrorInvalidValue);
    CHECK(hipMemcpy2D(host, 5, plane, 2, 2, 2, hipMemcpyDeviceToHost) == hipErrorInvalidValue);
}

static void streams() {
    hipStream_t first, second;
    hipEvent_t start, stop;
    int *data = zeros(), *seen, priority;
    OK(hipHostMalloc(&seen, 2 * sizeof(int)) || hipDeviceSynchronize());
    OK(hipStreamCreateWithPriority(&first, hipStreamNonBlocking, -9) || hipStreamCreate(&second));
    OK(hipEventCreate(&start) || hipEventCreate(&stop) || hipStreamGetPriority(first, &priority));
    CHECK(priority == -1);

    seen[1] = 0;
    hipExtLaunchKernelGGL(add, 1, N, 0, first, start, stop, 0, data, 3);
    OK(hipStreamWaitEvent(second, stop, 0));
    OK(hipMemcpyAsync(seen, data, sizeof(int), hipMemcpyDeviceToHost, second));
    auto publish = [](void* it) { __atomic_store_n((int*)it + 1, *(int*)it, __ATOMIC_RELEASE); };
    OK(hipLaunchHostFunc(second, publish, seen));
    // No HIP call waits here: the callback alone gets the work going.
    while (!__atomic_load_n(seen + 1, __ATOMIC_ACQUIRE)) sched_yield();
    float ms = -1;
    OK(hipEventElapsedTime(&ms, start, stop));
    CHECK(seen[1] == 3 && ms > 0);

    // What -fgpu-default-stream=per-thread makes of calls on the null stream.
    OK(hipMemsetAsync_spt(seen, 0, sizeof(int), 0));
    while (hipStreamQuery(hipStreamPerThread) == hipErrorNotReady) sched_yield();
    CHECK(seen[0] == 0);
    OK(hipStreamDestroy(first) || hipStreamDestroy(second) || hipEventDestroy(start));
}

static void graphs() {
    hipStream_t stream;
    hipGraph_t captured, graph;
    hipGraphExec_t executable;
    hipStreamCaptureStatus status;
    int *data = zeros(), amount = 10, result = 0;
    OK(hipStreamCreate(&stream) || hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    add<<<1, N, 0, stream>>>(data, 1);
    OK(hipStreamIsCapturing(stream, &status) || hipStreamEndCapture(stream, &captured));
    CHECK(status == hipStreamCaptureStatusActive && fetch(data) == 0);

    // Clear, add in the captured graph and in a node of our own, copy out, negate.
    hipGraphNode_t clear, both[2], copy, negate;
    void* arguments[] = {&data, &amount};
    hipMemsetParams fill = {.dst = data, .elementSize = 4, .height = 1, .value = 100, .width = N};
    hipKernelNodeParams kernel = {.blockDim = N, .func = (void*)add, .gridDim = 1, .kernelParams = arguments};
    hipHostNodeParams host = {[](void* it) { *(int*)it *= -1; }, &result};
    OK(hipGraphCreate(&graph, 0) || hipGraphAddMemsetNode(&clear, graph, nullptr, 0, &fill));
    OK(hipGraphAddChildGraphNode(&both[0], graph, &clear, 1, captured));
    OK(hipGraphAddKernelNode(&both[1], graph, &both[0], 1, &kernel));
    OK(hipGraphAddMemcpyNode1D(&copy, graph, both, 2, &result, data, 4, hipMemcpyDeviceToHost));
    OK(hipGraphAddHostNode(&negate, graph, nullptr, 0, &host));
    OK(hipGraphAddDependencies(graph, &copy, &negate, 1));

    size_t edges, roots = 2;
    hipGraphNode_t root[2];
    OK(hipGraphGetEdges(graph, nullptr, nullptr, &edges) || hipGraphGetRootNodes(graph, root, &roots));
    CHECK(edges == 5 && roots == 1 && root[0] == clear && !root[1]);
    OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0) || hipGraphDestroy(captured));
    OK(hipGraphLaunch(executable, stream) || hipStreamSynchronize(stream));
    CHECK(result == -111);
    amount = 20;
    OK(hipGraphExecKernelNodeSetParams(executable, both[1], &kernel));
    OK(hipGraphLaunch(executable, stream) || hipGraphExecDestroy(executable) || hipStreamSynchronize(stream));
    CHECK(result == -121);
}

static void peers() {
    int *data[2], expected;
    for (int device : {0, 1}) {
        OK(hipSetDevice(device) || hipDeviceGetAttribute(&expected, hipDeviceAttributeWarpSize, device));
        data[device] = zeros();
        wave_size<<<1, 1>>>(data[device]);
        CHECK(fetch(data[device]) == expected);
    }
    OK(hipMemcpyPeer(data[1] + 1, 1, data[0], 0, sizeof(int)));
    int size = fetch(data[0]), are_peers;
    CHECK(fetch(data[1] + 1) == size);
    OK(hipDeviceCanAccessPeer(&are_peers, 1, 0));
    puts(are_peers ? "peers" : "no peers");
    CHECK(hipDeviceEnablePeerAccess(0, 0) == (are_peers ? hipSuccess : hipErrorInvalidDevice));
    if (!are_peers) return;
    CHECK(hipDeviceEnablePeerAccess(0, 0) == hipErrorPeerAccessAlreadyEnabled);
    add<<<1, N>>>(data[0], 7);
    CHECK(fetch(data[0] + 1) == 7);
}

int main(int, char** argv) {
    struct { const char* name; void (*run)(); } cases[] = {
        {"properties", properties}, {"errors", errors}, {"launches", launches}, {"modules", modules},
        {"variables", variables}, {"memory", memory}, {"pitched", pitched}, {"streams", streams},
        {"graphs", graphs}, {"compiled", compiled}, {"peers", peers}};
    module_file = argv[2];
    is_strict = !strstr(getenv("LD_PRELOAD"), "driver.so");
    for (auto it : cases) {
        if (!strcmp(it.name, argv[1])) {
            it.run();
            puts("done");
        }
    }
}
