// A stub for HIP, with two gfx1036 devices that run nothing. It prints the calls that matter,
// and keeps the last error as HIP 7 does. The variable FAIL names a function that fails, and
// TARGET changes the devices' target.
#define __HIP_PLATFORM_AMD__
#include <stdbool.h>
#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

#define OK hipSuccess

static hipError_t last_error;
static int current, capturing;
static struct ihipStream_t { int device; } the_stream;

static hipError_t outcome(const char* name) {
  const char* failing = getenv("FAIL");
  return failing && !strcmp(failing, name) ? last_error = hipErrorUnknown : OK;
}
static hipError_t report(const char* event) { return printf("; %s", event), OK; }

// For the benchmark, which should time nothing of this file.
#ifdef QUIET
#define outcome(name) OK
#define report(event) OK
#endif

const char* hipGetErrorName(hipError_t e) { return "hipErrorUnknown"; }
hipError_t hipPeekAtLastError(void) { return last_error; }
hipError_t hipGetLastError(void) {
  hipError_t error = last_error;
  return last_error = OK, error;
}

hipError_t hipGetDeviceCount(int* count) { return *count = 2, OK; }
hipError_t hipGetDevice(int* device) { return *device = current, OK; }
hipError_t hipSetDevice(int device) {
  return device < 0 ? last_error = hipErrorInvalidDevice : (current = device, OK);
}
hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t a, int d) { return *value = 0, OK; }
hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
  *properties = (hipDeviceProp_t){
      .name = "stub", .gcnArchName = "gfx1036", .multiProcessorCount = 1, .warpSize = 32,
      .maxThreadsPerBlock = 1024, .maxThreadsPerMultiProcessor = 2048,
      .maxThreadsDim = {1024, 1024, 1024}, .maxGridSize = {INT32_MAX, 65536, 65536},
      .sharedMemPerBlock = 65536, .maxSharedMemoryPerMultiProcessor = 65536};
  if (getenv("TARGET")) strcpy(properties->gcnArchName, getenv("TARGET"));
  return OK;
}
hipError_t hipDeviceSynchronize(void) { return report("wait"); }

hipError_t hipStreamCreateWithFlags(hipStream_t* s, unsigned flags) { return *s = &the_stream, OK; }
int hipGetStreamDeviceId(hipStream_t s) { return s ? s->device : current; }
hipError_t hipStreamQuery(hipStream_t s) { return OK; }
hipError_t hipStreamSynchronize(hipStream_t s) { return report("wait"); }
hipError_t hipStreamBeginCapture(hipStream_t s, hipStreamCaptureMode m) { return capturing = 1, OK; }
hipError_t hipStreamEndCapture(hipStream_t s, hipGraph_t* g) { return capturing = 0, OK; }
hipError_t hipStreamIsCapturing(hipStream_t s, hipStreamCaptureStatus* is) { return *is = capturing, OK; }
hipError_t hipStreamGetCaptureInfo(hipStream_t s, hipStreamCaptureStatus* is, unsigned long long* id) {
  return *is = capturing, *id = 1, OK;
}
hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode) { return OK; }
hipError_t hipGraphInstantiate(hipGraphExec_t* e, hipGraph_t g, hipGraphNode_t* n, char* l, size_t z) { return OK; }
hipError_t hipGraphLaunch(hipGraphExec_t e, hipStream_t s) { return OK; }

hipError_t hipMalloc(void** address, size_t bytes) { return *address = malloc(bytes), report("allocate"); }
hipError_t hipHostMalloc(void** address, size_t bytes, unsigned flags) { return *address = malloc(bytes), OK; }
hipError_t hipPointerGetAttribute(void* value, hipPointer_attribute a, void* address) { return OK; }
hipError_t hipMemsetD32Async(void* to, int value, size_t count, hipStream_t s) { return *(int*)to = value, OK; }
hipError_t hipFree(void* address) { return free(address), report("free"); }
hipError_t hipMemcpy(void* to, const void* from, size_t bytes, hipMemcpyKind kind) {
  return memcpy(to, from, bytes), OK;
}
hipError_t hipMemcpyAsync(void* to, const void* from, size_t bytes, hipMemcpyKind kind, hipStream_t s) {
  return memcpy(to, from, bytes), report("copy");
}

// A module and its functions are the number of their device, plus one.
hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
  return *module = (hipModule_t)(current + 1L), outcome(__func__);
}
hipError_t hipModuleUnload(hipModule_t module) { return OK; }
hipError_t hipModuleGetFunction(hipFunction_t* f, hipModule_t module, const char* name) {
  return *f = (hipFunction_t)module, OK;
}
hipError_t hipFuncGetAttribute(int* value, hipFunction_attribute a, hipFunction_t f) { return *value = 256, OK; }
hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, hipFunction_t f, int threads, size_t shared) {
  return *blocks = 2, OK;
}
hipError_t hipModuleLaunchKernel(hipFunction_t f, unsigned x, unsigned y, unsigned z, unsigned i,
                                 unsigned j, unsigned k, unsigned shared, hipStream_t s,
                                 void** arguments, void** extra) {
  if (outcome(__func__)) return hipErrorUnknown;
  int is_right = s == &the_stream && (long)f == s->device + 1 && current == s->device;
  return report(is_right ? "launch" : "launch on the wrong stream or device");
}

// How a real rocBLAS launches its kernels.
hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared, hipStream_t s) { return OK; }
hipError_t __hipPopCallConfiguration(dim3* grid, dim3* block, size_t* shared, hipStream_t* s) { return OK; }
hipError_t hipLaunchKernel(const void* f, dim3 grid, dim3 block, void** arguments, size_t shared, hipStream_t s) {
  return report("rocBLAS's launch");
}
