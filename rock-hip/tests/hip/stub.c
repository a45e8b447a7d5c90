// A HIP runtime with three devices, which only records its calls. The test defines the offsets,
// PROPERTIES as the symbol that fills them, and MAJOR as the release to imitate.
// With WHOLE_BLOCKS, its pool reuses memory as HIP 6.4's does.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if MAJOR >= 7 || defined WHOLE_BLOCKS
#define HAS_POOLS 1
#endif

static char calls[1 << 16];
static int current, capturing, fault, last_error;
static long handles;

static int record(const char* name) {
  size_t used = strlen(calls);
  snprintf(calls + used, sizeof calls - used, "%s@%d ", name, current);
  return 0;
}
static int create(void** handle) { return *handle = (void*)(16 * ++handles + current), 0; }

void take_calls(char* out) { strcpy(out, calls), calls[0] = 0; }
void set_capturing(int on) { capturing = on; }
void set_fault(int status) { fault = status; }

// From HIP 7 on, a failure stays until it is asked for.
static int fail(int status) { return last_error = status; }
int hipGetLastError(void) {
  int status = MAJOR >= 7 ? last_error : 0;
  return last_error = 0, status;
}
int hipRuntimeGetVersion(int* version) { return *version = MAJOR * 10000000, 0; }
static int allocate(void** address, size_t bytes) {
  return bytes == 13 ? fail(4242) : bytes == 14 ? fail(2) : create(address);
}

int PROPERTIES(char* p, int device) {
  static const char* const arch[] = {"gfx1036", "gfx906:sramecc+:xnack-", "gfx9999"};
  static const int units[] = {64, 60, 8};
  sprintf(p, "card %d", device);
  strcpy(p + ARCH, arch[device]);
  *(int*)(p + UNITS) = units[device];
  *(int*)(p + THREADS) = 1024;
  *(size_t*)(p + MEMORY) = 1 << 30;
#if HAS_POOLS
  *(int*)(p + POOLS) = 1;
#endif
  for (int i = 0; i < 3; i++) ((int*)(p + BLOCK))[i] = 1024, ((int*)(p + GRID))[i] = 65536;
  return 0;
}

const char* hipGetErrorName(int status) { return 0; }
int hipGetDeviceCount(int* count) { return *count = 3, 0; }
int hipGetDevice(int* device) { return *device = current, 0; }
int hipSetDevice(int device) { return current = device, 0; }
int hipDeviceSynchronize(void) { return record("idle"); }
int hipStreamCreateWithFlags(void** stream) { return create(stream); }
int hipGetStreamDeviceId(long stream) { return stream % 16; }
int hipStreamDestroy(void) { return record("destroy"); }
int hipStreamSynchronize(void) { return record("wait"), fault; }
int hipStreamIsCapturing(void* stream, int* status) { return *status = capturing, 0; }
int hipMalloc(void** address, size_t bytes) { return allocate(address, bytes); }
int hipFree(void) { return record("free"); }
int hipMemcpyAsync(void) { return record("copy"); }
int hipHostMalloc(void** address, size_t bytes) { return *address = malloc(bytes), 0; }
int hipHostFree(void* address) { return free(address), record("free-host"); }
int hipStreamAddCallback(void* stream, void (*callback)(void*, int, void*), void* data) {
  return callback(stream, fault, data), 0;
}
#if HAS_POOLS
int hipEventCreateWithFlags(void** event) { return create(event); }
int hipEventRecord(void) { return 0; }
int hipEventDestroy(void) { return 0; }
int hipStreamWaitEvent(void) { return record("follow"); }
int hipMemPoolCreate(void** pool) { return capturing ? fail(900) : create(pool); }
int hipMemPoolSetAttribute(void) { return 0; }
int hipMemPoolTrimTo(void) { return record("trim"); }
int hipEventSynchronize(void) { return 0; }
// Fails where HIP, which holds one event's lock while it takes the other's, could hang.
int hipEventElapsedTime(void) {
  static _Atomic int inside;
  int others = inside++;
  return usleep(1000), inside--, others ? 4242 : 0;
}
#endif
#ifdef WHOLE_BLOCKS
// Takes the smallest free block that is large enough, and splits none. A block is its own address.
static struct Block { size_t size, is_taken; } blocks[64], *end = blocks;
int hipMallocFromPoolAsync(struct Block** address, size_t bytes) {
  struct Block* best = end;
  for (struct Block* it = blocks; it < end; it++)
    if (!it->is_taken && it->size >= bytes && (best == end || it->size < best->size)) best = it;
  if (best == end) end++->size = bytes;
  return best->is_taken = 1, *address = best, 0;
}
int hipFreeAsync(struct Block* block) { return block->is_taken = 0; }
int hipMemGetAddressRange(void** start, size_t* size, struct Block* block) {
  return *start = block, *size = block->size, 0;
}
int hipMemGetInfo(size_t* free) {
  *free = 1 << 30;
  for (struct Block* it = blocks; it < end; it++) *free -= it->size;
  return 0;
}
#elif HAS_POOLS
int hipMallocFromPoolAsync(void** address, size_t bytes) { return allocate(address, bytes); }
int hipFreeAsync(void) { return record("queue-free"); }
#endif
int hipStreamBeginCapture(void) { return 0; }
int hipStreamEndCapture(void* stream, void** graph) { return create(graph); }
int hipGraphInstantiate(void** executable) { return create(executable); }
int hipGraphExecDestroy(void) { return record("destroy-graph"); }
int hipModuleLoadData(void** module) { return create(module); }
int hipModuleUnload(void) { return record("unload"); }
int hipModuleGetFunction(void** function, void* module, const char* name) {
  return !*name ? fail(1) : strcmp(name, "k") ? fail(500) : create(function);
}
// The kernel's launch bound is 96, of which HIP's occupancy knows nothing.
int hipFuncGetAttribute(int* value, int which) { return *value = which == 0 ? 96 : 0, 0; }
int hipModuleOccupancyMaxPotentialBlockSize(int* grid, int* block) { return *block = 1024, 0; }
int hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks) { return *blocks = 2, 0; }
int hipModuleLaunchKernel(void) { return record("launch"); }
