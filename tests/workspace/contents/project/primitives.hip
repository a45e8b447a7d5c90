// One algorithm from each of the three libraries of headers, each over several workgroups.
#include <thrust/device_vector.h>
#include <thrust/sort.h>

#include <cstdio>
#include <hipcub/device/device_scan.hpp>
#include <rocprim/device/device_reduce.hpp>
#include <vector>

int main() {
    const int count = 5000;
    std::vector<int> host(count);
    for (int at = 0; at < count; ++at) host[at] = at * 1237 % count;
    thrust::device_vector<int> keys(host), sums(count), total(1);
    thrust::device_vector<char> work(1 << 20);
    int *const from = keys.data().get();

    thrust::sort(keys.begin(), keys.end());
    size_t size = work.size();
    if (hipcub::DeviceScan::InclusiveSum(work.data().get(), size, from, sums.data().get(), count)) return 1;
    size = work.size();
    if (rocprim::reduce(work.data().get(), size, from, total.data().get(), count)) return 1;

    thrust::copy(sums.begin(), sums.end(), host.begin());
    for (int at = 0; at < count; ++at)
        if (host[at] != at * (at + 1) / 2) return 2;
    printf("sorted, scanned and reduced to %d\n", int(total[0]));
}
