// Bunch and Kaufman's factorisation P A P' = L D L', where ' is the adjoint of a Hermitian matrix
// and the transpose of a symmetric one.
//
// L lies below the diagonal of A, and D's diagonal on it. `couplings` holds D's subdiagonal, which
// is nonzero exactly where a 2 x 2 block begins. Swaps take whole rows, so L is triangular.

// The size by which pivots are chosen. It is halved so that it cannot overflow.
__device__ inline Real weight(Number z) {
    return COMPLEX ? fabs(real(z)) / 2 + fabs(imag(z)) / 2 : fabs(real(z));
}

struct Candidate {
    Real weight;
    unsigned index;
};

// The heaviest of `value(from..to)`, in every thread. A NaN never wins, and if all are zero or NaN
// the result's weight is zero.
template <class Value> __device__ Candidate heaviest(unsigned from, unsigned to, Value value) {
    __shared__ Candidate found[THREADS];
    unsigned thread = threadIdx.x;
    Candidate best = {0, from};
    for (unsigned i = from + thread; i < to; i += blockDim.x)
        if (Real own = weight(value(i)); own > best.weight) best = {own, i};
    __syncthreads();
    found[thread] = best;
    for (unsigned half = blockDim.x / 2; half; half /= 2) {
        __syncthreads();
        if (thread < half && found[thread + half].weight > found[thread].weight)
            found[thread] = found[thread + half];
    }
    __syncthreads();
    return found[0];
}

// The block [first, coupling'; coupling, second] of D.
struct Block {
    Number first, coupling, second;
    bool hermitian;

    // Replaces (x, y) by the block's inverse times it. The coupling is divided out first, since it
    // is the element that pivoting keeps large.
    __device__ void divide(Number& x, Number& y) const {
        Number above = conjugate(coupling, hermitian);
        Number a = first / above, c = second / coupling, p = x / above, q = y / coupling;
        Number determinant = a * c - number(1);
        x = (c * p - q) / determinant;
        y = (a * q - p) / determinant;
    }
};

struct Pivot {
    unsigned size, row;
};

// Every comparison fails on a NaN in the way that keeps `row` inside the matrix.
__device__ Pivot choose_pivot(Matrix a, unsigned n, unsigned k) {
    // (1 + sqrt(17)) / 8 minimises the bound on the growth of elements.
    constexpr Real ALPHA = 0.6403882032022076;
    Candidate below = heaviest(k + 1, n, [&](unsigned i) { return a(i, k); });
    Real own = weight(a(k, k));
    if (below.weight == 0 || own >= ALPHA * below.weight) return {1, k};

    unsigned r = below.index;
    auto beside = [&](unsigned j) { return j < r ? a(r, j) : j > r ? a(j, r) : number(0); };
    Real across = heaviest(k, n, beside).weight;
    if (own > 0 && own >= ALPHA * below.weight * (below.weight / across)) return {1, k};
    return {weight(a(r, r)) >= ALPHA * across ? 1u : 2u, r};
}

// Swaps rows and columns p < q of a matrix whose lower triangle is stored.
__device__ void exchange(Matrix a, unsigned n, unsigned p, unsigned q, bool hermitian) {
    auto swap = [](Number& x, Number& y, bool flip) {
        Number old = x;
        x = conjugate(y, flip);
        y = conjugate(old, flip);
    };
    for (unsigned t = threadIdx.x; t < n; t += blockDim.x) {
        if (t < p) swap(a(p, t), a(q, t), false);
        else if (t == p) swap(a(p, p), a(q, q), false);
        else if (t < q) swap(a(t, p), a(q, t), hermitian);
        else if (t == q) a(q, p) = conjugate(a(q, p), hermitian);
        else swap(a(t, p), a(t, q), false);
    }
}

// Turns the pivot's columns into L's, and keeps D L' in the unused rows above the diagonal.
__device__ void make_multipliers(Matrix a, unsigned n, unsigned k, unsigned size, bool hermitian) {
    for (unsigned i = k + size + threadIdx.x; i < n; i += blockDim.x) {
        Number x = a(k, i) = conjugate(a(i, k), hermitian);
        if (size == 2) {
            Number y = a(k + 1, i) = conjugate(a(i, k + 1), hermitian);
            Block{a(k, k), a(k + 1, k), a(k + 1, k + 1), hermitian}.divide(x, y);
            a(i, k + 1) = conjugate(y, hermitian);
        } else if (!is_zero(a(k, k))) {
            x = x / a(k, k);
        }
        a(i, k) = conjugate(x, hermitian);
    }
}

__device__ void eliminate(Matrix a, unsigned n, unsigned k, unsigned size, bool hermitian) {
    constexpr unsigned LANES = 32;
    for (unsigned j = k + size + threadIdx.x / LANES; j < n; j += blockDim.x / LANES) {
        for (unsigned i = j + threadIdx.x % LANES; i < n; i += LANES) {
            Number value = a(i, j) - a(i, k) * a(k, j);
            if (size == 2) value = value - a(i, k + 1) * a(k + 1, j);
            a(i, j) = hermitian && i == j ? number(real(value)) : value;
        }
    }
}

// One block, of a power of two and at least 32 threads, factors each matrix.
KERNEL ldl(View matrices, View couplings, int hermitian, int* orders, int* info) {
    unsigned n = matrices.rows;
    for_items(matrices, [&](long long item) {
        Matrix a = matrices[item];
        int* order = orders + item * n;
        for (unsigned i = threadIdx.x; i < n; i += blockDim.x) order[i] = i;
        for (unsigned k = 0; k < n;) {
            auto [size, row] = choose_pivot(a, n, k);
            __syncthreads();
            if (unsigned last = k + size - 1; row != last) {
                exchange(a, n, last, row, hermitian);
                if (threadIdx.x == 0) {
                    int old = order[last];
                    order[last] = order[row];
                    order[row] = old;
                }
                __syncthreads();
            }
            make_multipliers(a, n, k, size, hermitian);
            __syncthreads();
            eliminate(a, n, k, size, hermitian);
            if (threadIdx.x == 0 && size == 2) {
                couplings[item](k, 0) = a(k + 1, k);
                a(k + 1, k) = number(0);
            } else if (threadIdx.x == 0 && is_zero(a(k, k)) && !info[item]) {
                info[item] = k + 1;
            }
            __syncthreads();
            k += size;
        }
    });
}

// Replaces `b` by D's inverse times it. The thread of a block's first row does both rows.
KERNEL ldl_divide(View b, View matrices, View couplings, int hermitian) {
    for_elements(b, [&](long long item, unsigned i, unsigned j) {
        Matrix x = b[item], d = matrices[item], coupling = couplings[item];
        if (i > 0 && !is_zero(coupling(i - 1, 0))) return;
        if (i + 1 < b.rows && !is_zero(coupling(i, 0)))
            Block{d(i, i), coupling(i, 0), d(i + 1, i + 1), hermitian != 0}.divide(x(i, j), x(i + 1, j));
        else
            x(i, j) = x(i, j) / d(i, i);
    });
}

KERNEL permute_rows(View to, View from, const int* orders, int inverse) {
    for_elements(to, [&](long long item, unsigned i, unsigned j) {
        unsigned other = orders[item * to.rows + i];
        to[item](inverse ? other : i, j) = from[item](inverse ? i : other, j);
    });
}
