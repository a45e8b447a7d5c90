// The routines that a stock rocBLAS gets wrong. mod.rs states what each needs.
// The host defines ELEMENT as the stored type, REAL as the real type of sums, and COMPLEX as 0 or 1.

using Real = REAL;

struct Bf16 {
    unsigned short bits;
    __device__ Bf16(float x) {
        unsigned word = __float_as_uint(x);
        bits = x != x ? 0x7fc0 : (word + 0x7fff + (word >> 16 & 1)) >> 16;
    }
    __device__ operator float() const { return __uint_as_float(unsigned(bits) << 16); }
};

struct Number {
    Real re, im;
};

__device__ Number operator*(Number a, Number b) {
    if (!COMPLEX) return {a.re * b.re, 0};
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
__device__ Number operator-(Number a, Number b) { return {a.re - b.re, a.im - b.im}; }
__device__ bool is_zero(Number z) { return z.re == 0 && z.im == 0; }

// Both are brought near 1 first, so this overflows only if the quotient does.
__device__ Number operator/(Number a, Number b) {
    if (!COMPLEX) return {a.re / b.re, 0};
    auto normalize = [](Number& z) {
        int power;
        frexp(fmax(fabs(z.re), fabs(z.im)), &power);
        z = {ldexp(z.re, -power), ldexp(z.im, -power)};
        return power;
    };
    const int power = normalize(a) - normalize(b);
    const Real square = b.re * b.re + b.im * b.im;
    const Number product = a * Number{b.re, -b.im};
    return {ldexp(product.re / square, power), ldexp(product.im / square, power)};
}

// As `Operand::words`.
struct View {
    void* data;
    long long row_step, col_step, item_step, rows, cols, count, conjugated;

    template <class T> __device__ T* at(long long item, long long i, long long j = 0) const {
        return (T*)data + (item * item_step + i * row_step + j * col_step) * (COMPLEX + 1);
    }
    __device__ Number get(long long item, long long i, long long j = 0) const {
        const ELEMENT* parts = at<ELEMENT>(item, i, j);
        return {Real(parts[0]), COMPLEX ? Real(parts[1]) * (conjugated ? -1 : 1) : 0};
    }
    __device__ void set(Number z, long long item, long long i, long long j = 0) const {
        ELEMENT* parts = at<ELEMENT>(item, i, j);
        parts[0] = z.re;
        if (COMPLEX) parts[1] = z.im;
    }
};

// As `Number::words`: the bytes of a value, or its address on the device.
struct Scalar {
    unsigned long long words[2], is_address;

    template <class T> __device__ Number get() const {
        T parts[2] = {T(0.f), T(0.f)};
        if (is_address) __builtin_memcpy(parts, (void*)words[0], sizeof(T) * (COMPLEX + 1));
        else __builtin_memcpy(parts, words, sizeof(T) * (COMPLEX + 1));
        return {Real(parts[0]), Real(parts[1])};
    }
};

#define KERNEL extern "C" __global__ __launch_bounds__(THREADS) void
#define FOR_ITEMS(view) for (long long item = blockIdx.y; item < (view).count; item += gridDim.y)
#define FOR_BLOCKS(i, end) for (long long i = blockIdx.x; i < (end); i += gridDim.x)
#define FOR_THREADS(i, end) \
    for (long long i = blockIdx.x * THREADS + threadIdx.x; i < (end); i += gridDim.x * THREADS)

// The result is in thread 0.
template <class T> __device__ T block_sum(T sum) {
    __shared__ T sums[THREADS];
    for (unsigned half = THREADS / 2; half; half /= 2) {
        if (threadIdx.x >= half && threadIdx.x < 2 * half) sums[threadIdx.x] = sum;
        __syncthreads();
        if (threadIdx.x < half) sum += sums[threadIdx.x + half];
    }
    __syncthreads();
    return sum;
}

// Blue's method: small, middling and large numbers have a sum of squares each, at its own scale.
KERNEL squares(View x, double* sums) {
    FOR_ITEMS(x) {
        double small = 0, middling = 0, large = 0;
        auto add = [&](double part) {
            if (fabs(part) < 0x1p-400) small += (part * 0x1p600) * (part * 0x1p600);
            else if (fabs(part) > 0x1p400) large += (part * 0x1p-600) * (part * 0x1p-600);
            else middling += part * part;
        };
        FOR_THREADS(i, x.rows) {
            const Number z = x.get(item, i);
            add(z.re);
            if (COMPLEX) add(z.im);
        }
        small = block_sum(small), middling = block_sum(middling), large = block_sum(large);
        double* own = sums + (item * gridDim.x + blockIdx.x) * 3;
        if (threadIdx.x == 0) own[0] = small, own[1] = middling, own[2] = large;
    }
}

KERNEL roots(const double* sums, long long parts, long long count, ELEMENT* norms) {
    FOR_THREADS(item, count) {
        double sum[3] = {};
        for (long long i = 0; i < parts; ++i)
            for (int k = 0; k < 3; ++k) sum[k] += sums[(item * parts + i) * 3 + k];
        const double ends = hypot(sqrt(sum[0]) * 0x1p-600, sqrt(sum[2]) * 0x1p600);
        norms[item] = Real(sum[1] != sum[1] ? sum[1] : hypot(ends, sqrt(sum[1])));
    }
}

// For real types. `y` is of the type of sums if `is_wide`.
KERNEL gemv(Scalar alpha, View a, View x, Scalar beta, View y, int is_wide) {
    const Real times = alpha.get<Real>().re, plus = beta.get<Real>().re;
    FOR_ITEMS(y) FOR_BLOCKS(i, y.rows) {
        Real sum = 0;
        for (long long j = threadIdx.x; j < a.cols && times != 0; j += THREADS)
            sum += a.get(item, i, j).re * x.get(item, j).re;
        sum = times * block_sum(sum);
        if (threadIdx.x) continue;
        if (plus != 0) sum += plus * (is_wide ? *y.at<Real>(item, i) : y.get(item, i).re);
        if (is_wide) *y.at<Real>(item, i) = sum;
        else y.set({sum, 0}, item, i);
    }
}

// For real types.
KERNEL rot(View x, View y, Scalar cosine, Scalar sine) {
    const Real c = cosine.get<ELEMENT>().re, s = sine.get<ELEMENT>().re;
    FOR_ITEMS(x) FOR_THREADS(i, x.rows) {
        const Real first = x.get(item, i).re, second = y.get(item, i).re;
        x.set({c * first + s * second, 0}, item, i);
        y.set({c * second - s * first, 0}, item, i);
    }
}

// With the reference BLAS's signs, and for real types its code for the rotation in `b`.
KERNEL rotg(View a, View b, View cosines, View sines) {
    FOR_THREADS(item, a.count) {
        const Number f = a.get(item, 0), g = b.get(item, 0);
        const Real size_f = hypot(f.re, f.im), size_g = hypot(g.re, g.im);
        const Real norm = hypot(size_f, size_g);
        Real c = 1, code = 0;
        Number s = {0, 0}, r = f;
        if (size_f == 0 && (size_g != 0 || COMPLEX)) {
            c = 0, s = {1, 0}, r = g, code = 1;
        } else if (COMPLEX) {
            const Number phase = {f.re / size_f, f.im / size_f};
            c = size_f / norm, s = phase * Number{g.re / norm, -g.im / norm};
            r = {phase.re * norm, phase.im * norm};
        } else if (size_g != 0) {
            r.re = copysign(norm, size_f > size_g ? f.re : g.re);
            c = f.re / r.re, s.re = g.re / r.re;
            code = size_f > size_g ? s.re : c != 0 ? 1 / c : 1;
        }
        a.set(r, item, 0);
        sines.set(s, item, 0);
        ((Real*)cosines.data)[item * cosines.item_step] = c;
        if (!COMPLEX) b.set({code, 0}, item, 0);
    }
}

// An alpha of zero clears `b` without reading it. If `only_clears`, any other does nothing.
KERNEL scale(View b, Scalar alpha, int only_clears) {
    const Number factor = alpha.get<Real>();
    if (only_clears && !is_zero(factor)) return;
    FOR_ITEMS(b) FOR_THREADS(at, b.rows * b.cols) {
        const long long i = at % b.rows, j = at / b.rows;
        b.set(is_zero(factor) ? factor : factor * b.get(item, i, j), item, i, j);
    }
}

// Solves with a triangle of at most ORDER rows, with a thread for each element of `b`.
KERNEL substitute(View a, View b, int is_lower, int is_unit) {
    constexpr int COLUMNS = THREADS / ORDER;
    __shared__ Number solved[COLUMNS][ORDER];
    const int i = threadIdx.x % ORDER, column = threadIdx.x / ORDER, order = a.rows;
    FOR_ITEMS(b) FOR_BLOCKS(panel, (b.cols + COLUMNS - 1) / COLUMNS) {
        const long long j = panel * COLUMNS + column;
        const bool is_inside = i < order && j < b.cols;
        Number x = is_inside ? b.get(item, i, j) : Number{0, 0};
        for (int step = 0; step < order; ++step) {
            const int k = is_lower ? step : order - 1 - step;
            if (is_inside && i == k) solved[column][k] = x = is_unit ? x : x / a.get(item, k, k);
            __syncthreads();
            if (is_inside && (is_lower ? i > k : i < k)) x = x - a.get(item, i, k) * solved[column][k];
        }
        if (is_inside) b.set(x, item, i, j);
        __syncthreads();
    }
}

// Solves with a band or a packed triangle, with a block for each item. `is_lower` describes `a`
// before it is transposed.
KERNEL solve_vector(View a, View x, int is_band, int is_lower, int transposes, int conjugates) {
    const long long n = x.rows, reach = is_band ? a.rows - 1 : n;
    const bool goes_down = is_lower != transposes;
    FOR_ITEMS(x) {
        auto entry = [&](long long row, long long column) {
            const long long i = transposes ? column : row, j = transposes ? row : column;
            const Number z = is_band ? a.get(item, is_lower ? i - j : reach + i - j, j)
                                     : a.get(item, i + j * (is_lower ? 2 * n - j - 1 : j + 1) / 2);
            return Number{z.re, conjugates ? -z.im : z.im};
        };
        for (long long step = 0; step < n; ++step) {
            const long long k = goes_down ? step : n - 1 - step;
            const Number solved = x.get(item, k) / entry(k, k);
            __syncthreads();
            if (threadIdx.x == 0) x.set(solved, item, k);
            for (long long gap = threadIdx.x + 1; gap <= reach && gap < n - step; gap += THREADS) {
                const long long i = goes_down ? k + gap : k - gap;
                x.set(x.get(item, i) - entry(i, k) * solved, item, i);
            }
            __syncthreads();
        }
    }
}
