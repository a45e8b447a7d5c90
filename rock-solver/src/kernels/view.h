// The element type and the strided batch of matrices that every kernel works on.
// The host defines REAL as float or double, and COMPLEX as 0 or 1.

using Real = REAL;

#if COMPLEX
struct Number {
    Real re, im;
};

__device__ inline Number number(Real re, Real im = 0) { return {re, im}; }
__device__ inline Real real(Number z) { return z.re; }
__device__ inline Real imag(Number z) { return z.im; }
__device__ inline Number operator+(Number a, Number b) { return {a.re + b.re, a.im + b.im}; }
__device__ inline Number operator-(Number a, Number b) { return {a.re - b.re, a.im - b.im}; }
__device__ inline Number operator*(Number a, Number b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

// Smith's division, which squares nothing and so overflows only when the quotient does.
__device__ inline Number operator/(Number a, Number b) {
    if (fabs(b.re) >= fabs(b.im)) {
        Real ratio = b.im / b.re, divisor = b.re + b.im * ratio;
        return {(a.re + a.im * ratio) / divisor, (a.im - a.re * ratio) / divisor};
    }
    Real ratio = b.re / b.im, divisor = b.re * ratio + b.im;
    return {(a.re * ratio + a.im) / divisor, (a.im * ratio - a.re) / divisor};
}
#else
using Number = Real;

__device__ inline Number number(Real re, Real = 0) { return re; }
__device__ inline Real real(Number x) { return x; }
__device__ inline Real imag(Number) { return 0; }
#endif

__device__ inline Number conjugate(Number z, bool wanted = true) {
    return wanted ? number(real(z), -imag(z)) : z;
}
__device__ inline bool is_zero(Number z) { return real(z) == 0 && imag(z) == 0; }
__device__ inline bool is_finite(Number z) { return isfinite(real(z)) && isfinite(imag(z)); }
__device__ inline Number times_two_to(Number z, int power) {
    return number(ldexp(real(z), power), ldexp(imag(z), power));
}

// As `Part` in kernels.rs.
enum Part : int { WHOLE, LOWER, UNIT_LOWER, HERMITIAN_LOWER, UPPER };

// One matrix of a view. It has fewer than 2^31 elements.
struct Matrix {
    Number* data;
    long long row_step, col_step;
    bool conjugated;

    // The stored element, for matrices that are not conjugated.
    __device__ Number& operator()(unsigned i, unsigned j) const {
        return data[i * row_step + j * col_step];
    }

    // Reads nothing outside `part`.
    __device__ Number read(Part part, unsigned i, unsigned j) const {
        if (part == UPPER ? i > j : part != WHOLE && i < j) return number(0);
        if (part == UNIT_LOWER && i == j) return number(1);
        Number value = conjugate((*this)(i, j), conjugated);
        return part == HERMITIAN_LOWER && i == j ? number(real(value)) : value;
    }
};

// As `View::words` in view.rs.
struct View {
    Number* data;
    long long row_step, col_step, item_step, rows, cols, count, conjugated;

    __device__ Matrix operator[](long long item) const {
        return {data + item * item_step, row_step, col_step, conjugated != 0};
    }
};

// The grid's second dimension shares out the items.
template <class Body> __device__ inline void for_items(const View& view, Body body) {
    for (long long item = blockIdx.y; item < view.count; item += gridDim.y) body(item);
}

// The grid's first dimension shares out the elements of one item.
template <class Body> __device__ inline void for_positions(const View& view, Body body) {
    unsigned rows = view.rows, size = view.rows * view.cols;
    for (unsigned at = blockIdx.x * blockDim.x + threadIdx.x; at < size; at += gridDim.x * blockDim.x)
        body(at % rows, at / rows);
}

template <class Body> __device__ inline void for_elements(const View& view, Body body) {
    for_items(view, [&](long long item) {
        for_positions(view, [&](unsigned i, unsigned j) { body(item, i, j); });
    });
}

#define KERNEL extern "C" __global__ __launch_bounds__(THREADS) void
