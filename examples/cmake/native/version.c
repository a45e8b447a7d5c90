#include <hip/hip_runtime_api.h>

// The version of the runtime that was loaded, if it is that of the headers, or else 0.
int hip_version(void) {
  int version = 0;
  return hipRuntimeGetVersion(&version) == hipSuccess && version == HIP_VERSION ? version : 0;
}
