// The reference BLAS's entry points, served by rocBLAS. Its test programs call nothing else of BLAS.
#include "gpu.hpp"

// Fortran passes everything by address.
using Int = const int&;
using Letter = const char&;

// Defines one entry point. In its body T is the type, `gpu` the call and `function` rocBLAS's.
#define ENTRY(Type, Result, symbol, c_name, name, parameters, ...) \
  namespace symbol##_scope {                                       \
    using T = Type;                                                \
    extern "C" Result symbol##_ parameters {                       \
      Call gpu(#name);                                             \
      const auto function = rocblas_##c_name;                      \
      __VA_ARGS__;                                                 \
    }                                                              \
  }
#define REAL(name, ...) \
  ENTRY(float, void, s##name, s##name, name, __VA_ARGS__) ENTRY(double, void, d##name, d##name, name, __VA_ARGS__)
#define COMPLEX(name, ...) \
  ENTRY(C32, void, c##name, c##name, name, __VA_ARGS__) ENTRY(C64, void, z##name, z##name, name, __VA_ARGS__)
#define ALL(name, ...) REAL(name, __VA_ARGS__) COMPLEX(name, __VA_ARGS__)

#define X(n) gpu.vector(x, n, incx), incx
#define Y(n) gpu.vector(y, n, incy), incy
#define A(rows, columns) gpu.matrix(a, rows, columns, lda), lda
#define B(rows, columns) gpu.matrix(b, rows, columns, ldb), ldb
#define C(rows, columns) gpu.matrix(c, rows, columns, ldc), ldc
#define PACKED gpu.array(a, n * (n + 1) / 2)
// The lengths of x and y, and the shape of a matrix that may be transposed.
#define LENGTHS const int nx = is(op, 'N') ? n : m, ny = m + n - nx
#define SHAPED(Matrix, op, rows, columns) Matrix(is(op, 'N') ? rows : columns, is(op, 'N') ? columns : rows)

// Level 1.

#define TWO_VECTORS Int n, T* x, Int incx, T* y, Int incy
ALL(copy, (TWO_VECTORS), gpu(function, n, X(n), Y(n)))
ALL(swap, (TWO_VECTORS), gpu(function, n, X(n), Y(n)))
ALL(axpy, (Int n, T* alpha, T* x, Int incx, T* y, Int incy), gpu(function, n, alpha, X(n), Y(n)))
REAL(rot, (TWO_VECTORS, T* c, T* s), gpu(function, n, X(n), Y(n), c, s))
REAL(rotm, (TWO_VECTORS, T* h), gpu(function, n, X(n), Y(n), h))

// With its scalars on the host, rocBLAS would not use the GPU for these.
template <class Function>
auto on_device(Function function) {
  return [=](rocblas_handle handle, auto... arguments) {
    rocblas_set_pointer_mode(handle, rocblas_pointer_mode_device);
    const rocblas_status status = function(handle, arguments...);
    rocblas_set_pointer_mode(handle, rocblas_pointer_mode_host);
    return status;
  };
}
#define ONE(x) gpu.array(x, 1)
REAL(rotg, (T* a, T* b, T* c, T* s), gpu(on_device(function), ONE(a), ONE(b), ONE(c), ONE(s)))
REAL(rotmg, (T* d1, T* d2, T* x, T* y, T* h), gpu(on_device(function), ONE(d1), ONE(d2), ONE(x), ONE(y), gpu.array(h, 5)))

#define SCAL(Type, Alpha, symbol) \
  ENTRY(Type, void, symbol, symbol, scal, (Int n, Alpha* alpha, T* x, Int incx), gpu(function, n, alpha, X(n)))
SCAL(float, T, sscal) SCAL(double, T, dscal) SCAL(C32, T, cscal) SCAL(C64, T, zscal)
SCAL(C32, float, csscal) SCAL(C64, double, zdscal)

#define DOT(Type, symbol) \
  ENTRY(Type, T, symbol, symbol, dot, (TWO_VECTORS), T sum; gpu(function, n, X(n), Y(n), &sum); return sum)
DOT(float, sdot) DOT(double, ddot) DOT(C32, cdotu) DOT(C32, cdotc) DOT(C64, zdotu) DOT(C64, zdotc)

#define REDUCE(Type, Result, symbol, name)                                                    \
  ENTRY(Type, Result, symbol, symbol, name, (Int n, T* x, Int incx), Result result;           \
        gpu(function, n, X(n), &result); return result)
REDUCE(float, T, sasum, asum) REDUCE(double, T, dasum, asum) REDUCE(C32, float, scasum, asum) REDUCE(C64, double, dzasum, asum)
REDUCE(float, int, isamax, iamax) REDUCE(double, int, idamax, iamax) REDUCE(C32, int, icamax, iamax) REDUCE(C64, int, izamax, iamax)

// rocBLAS defines the norm to be 0 unless the increment is positive, so others are gathered first.
#define NRM2(Type, symbol)                                                                    \
  ENTRY(Type, Real<T>, symbol, symbol, nrm2, (Int n, T* x, Int incx), std::vector<T> same;    \
        for (int i = 0; i < n; i++) same.push_back(x[i * std::abs(incx)]);                    \
        Real<T> norm; gpu(function, n, gpu.vector(incx > 0 ? x : same.data(), n, std::max(incx, 1)), \
                          std::max(incx, 1), &norm);                                          \
        return norm)
NRM2(float, snrm2) NRM2(double, dnrm2) NRM2(C32, scnrm2) NRM2(C64, dznrm2)

// Level 2.

#define X_BETA_Y T* x, Int incx, T* beta, T* y, Int incy
ALL(gemv, (Letter op, Int m, Int n, T* alpha, T* a, Int lda, X_BETA_Y), LENGTHS;
    gpu(function, operation(op), m, n, alpha, A(m, n), X(nx), beta, Y(ny)))
ALL(gbmv, (Letter op, Int m, Int n, Int kl, Int ku, T* alpha, T* a, Int lda, X_BETA_Y), LENGTHS;
    gpu(function, operation(op), m, n, kl, ku, alpha, A(kl + ku + 1, n), X(nx), beta, Y(ny)))

#define SYMMETRIC(TYPES, sy, sb, sp)                                                                     \
  TYPES(sy##mv, (Letter uplo, Int n, T* alpha, T* a, Int lda, X_BETA_Y),                                 \
        gpu(function, fill(uplo), n, alpha, A(n, n), X(n), beta, Y(n)))                                  \
  TYPES(sb##mv, (Letter uplo, Int n, Int k, T* alpha, T* a, Int lda, X_BETA_Y),                          \
        gpu(function, fill(uplo), n, k, alpha, A(k + 1, n), X(n), beta, Y(n)))                           \
  TYPES(sp##mv, (Letter uplo, Int n, T* alpha, T* a, X_BETA_Y),                                          \
        gpu(function, fill(uplo), n, alpha, PACKED, X(n), beta, Y(n)))                                   \
  TYPES(sy##r, (Letter uplo, Int n, Real<T>* alpha, T* x, Int incx, T* a, Int lda),                      \
        gpu(function, fill(uplo), n, alpha, X(n), A(n, n)))                                              \
  TYPES(sp##r, (Letter uplo, Int n, Real<T>* alpha, T* x, Int incx, T* a),                               \
        gpu(function, fill(uplo), n, alpha, X(n), PACKED))                                               \
  TYPES(sy##r2, (Letter uplo, Int n, T* alpha, T* x, Int incx, T* y, Int incy, T* a, Int lda),           \
        gpu(function, fill(uplo), n, alpha, X(n), Y(n), A(n, n)))                                        \
  TYPES(sp##r2, (Letter uplo, Int n, T* alpha, T* x, Int incx, T* y, Int incy, T* a),                    \
        gpu(function, fill(uplo), n, alpha, X(n), Y(n), PACKED))
SYMMETRIC(REAL, sy, sb, sp)
SYMMETRIC(COMPLEX, he, hb, hp)

#define FORM Letter uplo, Letter op, Letter diag
#define FORMED fill(uplo), operation(op), diagonal(diag)
#define TRIANGULAR(v)                                                                                    \
  ALL(tr##v, (FORM, Int n, T* a, Int lda, T* x, Int incx), gpu(function, FORMED, n, A(n, n), X(n)))      \
  ALL(tp##v, (FORM, Int n, T* a, T* x, Int incx), gpu(function, FORMED, n, PACKED, X(n)))                \
  ALL(tb##v, (FORM, Int n, Int k, T* a, Int lda, T* x, Int incx), gpu(function, FORMED, n, k, A(k + 1, n), X(n)))
TRIANGULAR(mv)
TRIANGULAR(sv)

#define RANK_ONE(TYPES, name)                                                              \
  TYPES(name, (Int m, Int n, T* alpha, T* x, Int incx, T* y, Int incy, T* a, Int lda),     \
        gpu(function, m, n, alpha, X(m), Y(n), A(m, n)))
RANK_ONE(REAL, ger) RANK_ONE(COMPLEX, geru) RANK_ONE(COMPLEX, gerc)

// Level 3.

#define A_B T* alpha, T* a, Int lda, T* b, Int ldb
#define ORDER const int k = is(from, 'L') ? m : n
ALL(gemm, (Letter op_a, Letter op_b, Int m, Int n, Int k, A_B, T* beta, T* c, Int ldc),
    gpu(function, operation(op_a), operation(op_b), m, n, k, alpha, SHAPED(A, op_a, m, k), SHAPED(B, op_b, k, n), beta, C(m, n)))

#define GEMMT(Type, letter)                                                                                \
  ENTRY(Type, void, letter##gemmtr, letter##gemmt, gemmt,                                                  \
        (Letter uplo, Letter op_a, Letter op_b, Int n, Int k, A_B, T* beta, T* c, Int ldc),                \
        gpu(function, fill(uplo), operation(op_a), operation(op_b), n, k, alpha, SHAPED(A, op_a, n, k),    \
            SHAPED(B, op_b, k, n), beta, C(n, n)))
GEMMT(float, s) GEMMT(double, d) GEMMT(C32, c) GEMMT(C64, z)

#define STRUCTURED(TYPES, sy, Scalar)                                                                      \
  TYPES(sy##mm, (Letter from, Letter uplo, Int m, Int n, A_B, T* beta, T* c, Int ldc), ORDER;              \
        gpu(function, side(from), fill(uplo), m, n, alpha, A(k, k), B(m, n), beta, C(m, n)))               \
  TYPES(sy##rk, (Letter uplo, Letter op, Int n, Int k, Scalar* alpha, T* a, Int lda, Scalar* beta, T* c, Int ldc), \
        gpu(function, fill(uplo), operation(op), n, k, alpha, SHAPED(A, op, n, k), beta, C(n, n)))         \
  TYPES(sy##r2k, (Letter uplo, Letter op, Int n, Int k, A_B, Scalar* beta, T* c, Int ldc),                 \
        gpu(function, fill(uplo), operation(op), n, k, alpha, SHAPED(A, op, n, k), SHAPED(B, op, n, k), beta, C(n, n)))
STRUCTURED(ALL, sy, T)
STRUCTURED(COMPLEX, he, Real<T>)

ALL(trsm, (Letter from, FORM, Int m, Int n, A_B), ORDER; gpu(function, side(from), FORMED, m, n, alpha, A(k, k), B(m, n)))
ALL(trmm, (Letter from, FORM, Int m, Int n, A_B), ORDER; T* both = gpu.matrix(b, m, n, ldb);
    gpu(function, side(from), FORMED, m, n, alpha, A(k, k), both, ldb, both, ldb))
