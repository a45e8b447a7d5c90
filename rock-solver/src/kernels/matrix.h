// Copies, searches and reductions over batches of matrices. kernels.rs states what each needs.

// Keeps every exponent positive, so that a record of zero means a matrix of zeros.
constexpr int EXPONENT_BIAS = 2048;

__device__ inline int exponent_of(int peak) { return peak ? peak - EXPONENT_BIAS : 0; }

// Raises `record` to the greatest `value` in the block.
__device__ inline void raise_record(int* record, int value) {
    __shared__ int greatest;
    if (threadIdx.x == 0) greatest = 0;
    __syncthreads();
    if (value) atomicMax(&greatest, value);
    __syncthreads();
    if (threadIdx.x == 0 && greatest) atomicMax(record, greatest);
}

__device__ inline Real greater_part(Number z) { return fmax(fabs(real(z)), fabs(imag(z))); }

// As `Sought` in kernels.rs.
enum Sought : int { NOT_FINITE, ZERO, VANISHING_RECIPROCAL };

__device__ inline bool is_sought(Number z, Sought sought) {
    if (sought == VANISHING_RECIPROCAL) return sizeof(Real) == 4 && greater_part(z) > (COMPLEX ? 0x1p125 : 0x1p126);
    return sought == ZERO ? is_zero(z) : !is_finite(z);
}

// Records a position as its distance from 2^31 - 1, so that the first is the greatest.
KERNEL find(View a, Part part, Sought sought, int* records) {
    for_items(a, [&](long long item) {
        int first = 0;
        for_positions(a, [&](unsigned i, unsigned j) {
            if (is_sought(a[item].read(part, i, j), sought))
                first = max(first, int(0x7fffffff - (i + j * a.rows)));
        });
        raise_record(records + item, first);
    });
}

__device__ inline int record_of(Real peak) {
    return peak > 0 && isfinite(peak) ? ilogb(peak) + EXPONENT_BIAS : 0;
}

KERNEL find_peak(View a, Part part, int* peaks) {
    for_items(a, [&](long long item) {
        Real peak = 0;
        for_positions(a, [&](unsigned i, unsigned j) {
            peak = fmax(peak, greater_part(a[item].read(part, i, j)));
        });
        raise_record(peaks + item, record_of(peak));
    });
}

// A block scales one column at a time, so that its largest element lies between 1 and 2.
KERNEL normalize_columns(View a, int* peaks) {
    for_items(a, [&](long long item) {
        for (unsigned j = blockIdx.x; j < a.cols; j += gridDim.x) {
            int* record = peaks + item * a.cols + j;
            Real peak = 0;
            for (unsigned i = threadIdx.x; i < a.rows; i += blockDim.x)
                peak = fmax(peak, greater_part(a[item](i, j)));
            raise_record(record, record_of(peak));
            __syncthreads();
            int power = -exponent_of(atomicMax(record, 0));
            for (unsigned i = threadIdx.x; i < a.rows; i += blockDim.x)
                a[item](i, j) = times_two_to(a[item](i, j), power);
        }
    });
}

KERNEL unscale_upper(View a, const int* peaks) {
    for_elements(a, [&](long long item, unsigned i, unsigned j) {
        if (i <= j) a[item](i, j) = times_two_to(a[item](i, j), exponent_of(peaks[item * a.cols + j]));
    });
}

KERNEL prepare(View a, Part part, const int* flaws, const int* peaks) {
    for_elements(a, [&](long long item, unsigned i, unsigned j) {
        Number value = times_two_to(a[item].read(part, i, j), -exponent_of(peaks[item]));
        a[item](i, j) = flaws[item] ? number(i == j) : value;
    });
}

KERNEL unscale(View a, const int* peaks) {
    for_elements(a, [&](long long item, unsigned i, unsigned j) {
        a[item](i, j) = times_two_to(a[item](i, j), exponent_of(peaks[item]));
    });
}

KERNEL copy(View to, View from, Part part) {
    for_elements(to, [&](long long item, unsigned i, unsigned j) {
        to[item](i, j) = conjugate(from[item].read(part, i, j), to.conjugated);
    });
}

KERNEL fill(View a, double value) {
    for_elements(a, [&](long long item, unsigned i, unsigned j) { a[item](i, j) = number(value); });
}

KERNEL divide_rows(View a, const Real* divisors, double cutoff) {
    for_elements(a, [&](long long item, unsigned i, unsigned j) {
        const Real* own = divisors + item * a.rows;
        bool dropped = cutoff >= 0 && own[i] <= cutoff * own[0];
        Number value = a[item](i, j);
        a[item](i, j) = dropped ? number(0) : number(real(value) / own[i], imag(value) / own[i]);
    });
}

// One thread takes a column of `b` through all the reflectors.
KERNEL reflect(View columns, long long rows, View reflectors, View scalars, int adjoint) {
    unsigned count = scalars.rows;
    for_elements(columns, [&](long long item, unsigned, unsigned j) {
        Matrix b = columns[item], v = reflectors[item];
        for (unsigned step = 0; step < count; step++) {
            unsigned k = adjoint ? step : count - 1 - step;
            Number along = b(k, j);
            for (unsigned i = k + 1; i < rows; i++) along = along + conjugate(v(i, k)) * b(i, j);
            along = along * conjugate(scalars[item](k, 0), adjoint);
            b(k, j) = b(k, j) - along;
            for (unsigned i = k + 1; i < rows; i++) b(i, j) = b(i, j) - v(i, k) * along;
        }
    });
}

// As `Reduction` in kernels.rs.
enum Reduction : int { SUM, GREATEST, LENGTH };

__device__ inline double combine(Reduction how, double a, double b) {
    if (how == SUM || isnan(a) || isnan(b)) return a + b;
    return how == GREATEST ? fmax(a, b) : hypot(a, b);
}

// A block, whose size is a power of two, reduces the magnitudes in one column at a time.
KERNEL reduce_columns(View a, Reduction how, double* results) {
    __shared__ double partial[THREADS];
    unsigned thread = threadIdx.x;
    for_items(a, [&](long long item) {
        for (unsigned j = blockIdx.x; j < a.cols; j += gridDim.x) {
            double total = 0;
            for (unsigned i = thread; i < a.rows; i += blockDim.x) {
                double re = real(a[item](i, j)), im = imag(a[item](i, j));
                total = combine(how, total, COMPLEX ? combine(LENGTH, re, im) : fabs(re));
            }
            for (unsigned half = blockDim.x / 2; half; half /= 2) {
                if (thread >= half && thread < 2 * half) partial[thread] = total;
                __syncthreads();
                if (thread < half) total = combine(how, total, partial[thread + half]);
            }
            if (thread == 0) results[item * a.cols + j] = total;
            __syncthreads();
        }
    });
}
