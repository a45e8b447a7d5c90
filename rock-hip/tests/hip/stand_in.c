// A HIP runtime with three devices, which only records its calls. The test defines the offsets,
// and PROPERTIES as the symbol that fills them.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char calls[1 << 16];
static int current, capturing;
static long handles;

static int record(const char* name) {
  size_t used = strlen(calls);
  snprintf(calls + used, sizeof calls - used, "%s@%d ", name, current);
  return 0;
}
static int create(void** handle) { return *handle = (void*)(16 * ++handles + current), 0; }

void take_calls(char* out) { strcpy(out, calls), calls[0] = 0; }
void set_capturing(int on) { capturing = on; }

int PROPERTIES(char* p, int device) {
  static const char* const arch[] = {"gfx1036", "gfx906:sramecc+:xnack-", "gfx9999"};
  static const int units[] = {64, 60, 8};
  sprintf(p, "card %d", device);
  strcpy(p + ARCH, arch[device]);
  *(int*)(p + UNITS) = units[device];
  *(int*)(p + THREADS) = 1024;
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
int hipStreamSynchronize(void) { return record("wait"); }
int hipStreamIsCapturing(void* stream, int* status) { return *status = capturing, 0; }
int hipMalloc(void** address, size_t bytes) { return bytes == 13 ? 4242 : create(address); }
int hipFree(void) { return record("free"); }
int hipMemcpyAsync(void) { return record("copy"); }
int hipModuleLoadData(void** module) { return create(module); }
int hipModuleUnload(void) { return record("unload"); }
int hipModuleGetFunction(void** function) { return create(function); }
int hipModuleLaunchKernel(void) { return record("launch"); }
