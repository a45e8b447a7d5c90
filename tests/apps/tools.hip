// Calls hipRAND, roctx and rocm-smi's library once each.
#include <hip/hip_runtime.h>
#include <hiprand/hiprand.h>
#include <rocm_smi/rocm_smi.h>
#include <roctracer/roctx.h>

#include <cstdio>
#include <numeric>

int main() {
    const int count = 4096;
    float *numbers;
    hiprandGenerator_t generator;
    if (hipMallocManaged(&numbers, count * sizeof(float)) ||
        hiprandCreateGenerator(&generator, HIPRAND_RNG_PSEUDO_PHILOX4_32_10) ||
        hiprandGenerateUniform(generator, numbers, count) || hipDeviceSynchronize())
        return 1;
    printf("the mean is %.1f\n", std::accumulate(numbers, numbers + count, 0.0) / count);

    const int outer = roctxRangePushA("outer");
    printf("ranges %d %d\n", outer, roctxRangePushA("inner"));

    rsmi_version_t version;
    if (rsmi_version_get(&version)) return 1;
    printf("rocm_smi %u\n", version.major);
}
