// Turns random words into values of a distribution, by the inverse of its distribution function.

// The standard normal quantile of the middle of a word's interval. The nearer tail is formed from
// the integer, so neither end of the range rounds to 0 or 1.
template <class T>
__device__ T quantile(unsigned word) {
    const unsigned mirrored = ~word;
    const T tail = (T(word < mirrored ? word : mirrored) + T(0.5)) * T(0x1p-32);
    T below;
    if constexpr (sizeof(T) == 4) below = normcdfinvf(tail);
    else below = normcdfinv(tail);
    return word < mirrored ? below : -below;
}

template <class T, class Convert>
__device__ void each(const unsigned* words, T* out, size_t len, Convert convert) {
    const size_t step = size_t(gridDim.x) * blockDim.x;
    for (size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x; i < len; i += step)
        out[i] = convert(words[i]);
}

template <class T>
__device__ void normal(const unsigned* words, T* out, size_t len, T mean, T deviation, bool is_log) {
    each(words, out, len, [=](unsigned word) {
        const T value = mean + deviation * quantile<T>(word);
        return is_log ? exp(value) : value;
    });
}

extern "C" __global__ void normal4(const unsigned* words, float* out, size_t len, float mean,
                                   float deviation, unsigned is_log) {
    normal(words, out, len, mean, deviation, is_log);
}

extern "C" __global__ void normal8(const unsigned* words, double* out, size_t len, double mean,
                                   double deviation, unsigned is_log) {
    normal(words, out, len, mean, deviation, is_log);
}

// The Cornish-Fisher expansion, whose error is of the order of 1 / rate.
extern "C" __global__ void poisson(const unsigned* words, unsigned* out, size_t len, double rate) {
    each(words, out, len, [=](unsigned word) {
        const double z = quantile<double>(word), root = sqrt(rate);
        return unsigned(rate + root * z + (2 + z * z) / 6 - z * (2 + z * z) / (72 * root));
    });
}
