// Replacements for the parts of a stock rocSOLVER that go wrong. stock.rs states what each needs.

// Cholesky's factor of a small block, which begins at row `first` of its matrix.
KERNEL cholesky(View a, int first, int* info) {
    const unsigned n = a.rows;
    for_items(a, [&](long long item) {
        const Matrix m = a[item];
        for (unsigned k = 0; k < n; ++k) {
            const Real pivot = real(m(k, k)), root = sqrt(pivot);
            __syncthreads();
            if (threadIdx.x == 0 && !(pivot > 0) && !info[item]) info[item] = first + k + 1;
            for (unsigned i = k + threadIdx.x; i < n; i += blockDim.x)
                m(i, k) = i == k ? number(root) : number(real(m(i, k)) / root, imag(m(i, k)) / root);
            __syncthreads();
            for (unsigned at = threadIdx.x + (k + 1) * n; at < n * n; at += blockDim.x) {
                const unsigned i = at % n, j = at / n;
                if (i >= j) m(i, j) = m(i, j) - m(i, k) * conjugate(m(j, k));
            }
            __syncthreads();
        }
    });
}

// LU with partial pivoting of the columns from `first` to `end`. It swaps whole rows.
KERNEL lu_panel(View a, int first, int end, int* pivots, int* info) {
    const unsigned rows = a.rows, cols = a.cols, steps = rows < cols ? rows : cols;
    for_items(a, [&](long long item) {
        const Matrix m = a[item];
        for (unsigned k = first; k < end; ++k) {
            const unsigned row = heaviest(k, rows, [&](unsigned i) { return m(i, k); }).index;
            const Number pivot = m(row, k);
            __syncthreads();
            if (threadIdx.x == 0) pivots[item * steps + k] = row + 1;
            if (threadIdx.x == 0 && is_zero(pivot) && !info[item]) info[item] = k + 1;
            for (unsigned j = threadIdx.x; j < cols && row != k; j += blockDim.x) {
                const Number kept = m(k, j);
                m(k, j) = m(row, j), m(row, j) = kept;
            }
            __syncthreads();
            for (unsigned i = k + 1 + threadIdx.x; i < rows && !is_zero(pivot); i += blockDim.x) {
                const Number factor = m(i, k) = m(i, k) / pivot;
                for (unsigned j = k + 1; j < end; ++j) m(i, j) = m(i, j) - factor * m(k, j);
            }
            __syncthreads();
        }
    });
}

KERNEL mirror_lower(View a) {
    for_elements(a, [&](long long item, unsigned i, unsigned j) {
        if (i < j) a[item](i, j) = conjugate(a[item](j, i));
    });
}

// `tops` is the first row of matrices with `rows` rows. The pivots count from 1.
KERNEL swap_rows(View tops, long long rows, const int* pivots) {
    for_elements(tops, [&](long long item, unsigned, unsigned j) {
        for (unsigned i = 0; i < rows; ++i) {
            Number &one = tops[item](i, j), &other = tops[item](pivots[item * rows + i] - 1, j);
            const Number kept = one;
            one = other, other = kept;
        }
    });
}

// Moves each element of the chosen items by up to `size`, by a hash of its position.
KERNEL perturb(View a, double size, const int* chosen) {
    for_elements(a, [&](long long item, unsigned i, unsigned j) {
        unsigned hash = i * 0x9e3779b9u + j * 0x85ebca6bu + 1;
        for (int round = 0; round < 2; ++round) hash = (hash ^ hash >> 15) * 0x2c1b3c6du;
        if (chosen[item]) a[item](i, j) = a[item](i, j) + number(size * int(hash) * 0x1p-31);
    });
}
