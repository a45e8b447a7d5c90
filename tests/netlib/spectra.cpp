// LAPACK's symmetric eigenproblems and singular values, served by rocSOLVER.
#include "lapack.hpp"

static auto vectors(char letter) {
  return decode(letter, "NVI", rocblas_evect_none, rocblas_evect_original, rocblas_evect_tridiagonal);
}
static auto eigen_range(char letter) {
  return decode(letter, "AVI", rocblas_erange_all, rocblas_erange_value, rocblas_erange_index);
}
static auto singular_range(char letter) {
  return decode(letter, "AVI", rocblas_srange_all, rocblas_srange_value, rocblas_srange_index);
}
static auto singular_vectors(char letter) {
  return decode(letter, "NASVO", rocblas_svect_none, rocblas_svect_all, rocblas_svect_singular, rocblas_svect_singular,
                rocblas_svect_overwrite);
}
static auto form(int type) { return decode('0' + type, "123", rocblas_eform_ax, rocblas_eform_abx, rocblas_eform_bax); }

// How many vectors a subset may have.
static int most(char job, char range, int n, int il, int iu) { return is(job, 'N') ? 0 : is(range, 'I') ? iu - il + 1 : n; }

// LAPACK ignores the range of an empty matrix, and rocSOLVER documents that it checks it.
template <class S>
void empty_range(int n, S& vl, S& vu, int& il, int& iu) {
  if (n == 0) vl = 0, vu = 1, il = 1, iu = 0;
}

constexpr int sweeps = 100;
#define SCRATCH(Type, count) gpu.array<Type>(nullptr, count)
// Jacobi's tolerance, residual, limit and count.
#define JACOBI 0, SCRATCH(Real<T>, 1), sweeps, SCRATCH(int, 1)

ROUTINE(sytrd) {
  auto [uplo, n, a, lda, d, e, tau] = arguments.take<char, int, T*, int, Real<T>*, Real<T>*, T*>();
  *arguments.info_after_work() = 0;
  gpu(PAIR(sytrd, hetrd), fill(uplo), n, gpu.matrix(a, n, n, lda), lda, gpu.result(d, n), gpu.result(e, n - 1),
      gpu.result(tau, n - 1));
}

ROUTINE(orgtr) {
  auto [uplo, n, a, lda, tau] = arguments.take<char, int, T*, int, T*>();
  *arguments.info_after_work() = 0;
  gpu(PAIR(orgtr, ungtr), fill(uplo), n, gpu.matrix(a, n, n, lda), lda, gpu.array(tau, n - 1));
}

ROUTINE(sterf) {
  auto [n, d, e, info] = arguments.take<int, T*, T*, int*>();
  gpu(REAL(sterf), n, gpu.array(d, n), gpu.array(e, n - 1), gpu.result(info));
}

ROUTINE(steqr) {
  auto [job, n, d, e, z, ldz, work, info] = arguments.take<char, int, Real<T>*, Real<T>*, T*, int, void*, int*>();
  gpu(SOLVER(steqr), vectors(job), n, gpu.array(d, n), gpu.array(e, n - 1), gpu.matrix(z, n, is(job, 'N') ? 0 : n, ldz), ldz,
      gpu.result(info));
}

ROUTINE(stedc) {
  auto [job, n, d, e, z, ldz] = arguments.take<char, int, Real<T>*, Real<T>*, T*, int>();
  int* info = arguments.info_after_work(is_complex<T> ? 4 : 2);
  gpu(SOLVER(stedc), vectors(job), n, gpu.array(d, n), gpu.array(e, n - 1), gpu.matrix(z, n, is(job, 'N') ? 0 : n, ldz), ldz,
      gpu.result(info));
}

ROUTINE(stebz) {
  auto [range, order, n, vl, vu, il, iu, tolerance, d, e] = arguments.take<char, char, int, T, T, int, int, T, T*, T*>();
  auto [found, splits, w, blocks, ends, work, iwork, info] = arguments.take<int*, int*, T*, int*, int*, void*, void*, int*>();
  gpu(REAL(stebz), eigen_range(range), decode(order, "BE", rocblas_eorder_blocks, rocblas_eorder_entire), n, vl, vu, il, iu,
      tolerance, gpu.array(d, n), gpu.array(e, n - 1), gpu.result(found), gpu.result(splits), gpu.result(w, n),
      gpu.result(blocks, n), gpu.result(ends, n), gpu.result(info));
}

ROUTINE(stein) {
  auto [n, d, e, count, w, blocks, ends] = arguments.take<int, Real<T>*, Real<T>*, int*, Real<T>*, int*, int*>();
  auto [z, ldz, work, iwork, failed, info] = arguments.take<T*, int, void*, void*, int*, int*>();
  gpu(SOLVER(stein), n, gpu.array(d, n), gpu.array(e, n - 1), gpu.array(count, 1), gpu.array(w, *count),
      gpu.array(blocks, *count), gpu.array(ends, n), gpu.result(z, n, *count, ldz), ldz, gpu.result(failed, *count),
      gpu.result(info));
}

template <class T>
void whole_spectrum(Call& gpu, Arguments& arguments, int more) {
  auto [letter, uplo, n, host, lda, values] = arguments.take<char, char, int, T*, int, Real<T>*>();
  int* info = gpu.result(arguments.info_after_work(more));
  const auto [job, a, w] = std::tuple{vectors(letter), gpu.matrix(host, n, n, lda), gpu.result(values, n)};
  if (gpu.routine == "syevj") gpu(PAIR(syevj, heevj), rocblas_esort_ascending, job, fill(uplo), n, a, lda, JACOBI, w, info);
  else if (gpu.routine == "syevdj") gpu(PAIR(syevdj, heevdj), job, fill(uplo), n, a, lda, w, info);
  else gpu(gpu.routine == "syev" ? PAIR(syev, heev) : PAIR(syevd, heevd), job, fill(uplo), n, a, lda, w, SCRATCH(Real<T>, n), info);
}
ROUTINE(syev) { whole_spectrum<T>(gpu, arguments, is_complex<T>); }
ROUTINE(syevd) { whole_spectrum<T>(gpu, arguments, is_complex<T> ? 4 : 2); }

template <class T>
void whole_pencil(Call& gpu, Arguments& arguments, int more) {
  auto [type, letter, uplo, n, host_a, lda, host_b, ldb, values] =
      arguments.take<int, char, char, int, T*, int, T*, int, Real<T>*>();
  int* info = gpu.result(arguments.info_after_work(more));
  const auto [job, a, b, w] =
      std::tuple{vectors(letter), gpu.matrix(host_a, n, n, lda), gpu.matrix(host_b, n, n, ldb), gpu.result(values, n)};
  if (gpu.routine == "sygvj") gpu(PAIR(sygvj, hegvj), form(type), job, fill(uplo), n, a, lda, b, ldb, JACOBI, w, info);
  else if (gpu.routine == "sygvdj") gpu(PAIR(sygvdj, hegvdj), form(type), job, fill(uplo), n, a, lda, b, ldb, w, info);
  else
    gpu(gpu.routine == "sygv" ? PAIR(sygv, hegv) : PAIR(sygvd, hegvd), form(type), job, fill(uplo), n, a, lda, b, ldb, w,
        SCRATCH(Real<T>, n), info);
}
ROUTINE(sygv) { whole_pencil<T>(gpu, arguments, is_complex<T>); }
ROUTINE(sygvd) { whole_pencil<T>(gpu, arguments, is_complex<T> ? 4 : 2); }

// What follows the matrices is the same for both problems, and each `solve` takes it.
template <class T, class Bisect, class Divide>
void subset(Call& gpu, Arguments& arguments, char job, char range, int n, Bisect bisect, Divide divide) {
  using S = Real<T>;
  auto [vl, vu, il, iu, tolerance, count, values, host, ldz] = arguments.take<S, S, int, int, S, int*, S*, T*, int>();
  int* failed = arguments.info_after_work(1 + is_complex<T>);
  empty_range(n, vl, vu, il, iu);
  const auto [info, found, w, z] = std::tuple{gpu.result(arguments.one<int*>()), gpu.result(count), gpu.result(values, n),
                                              gpu.result(host, n, most(job, range, n, il, iu), ldz)};
  if (gpu.routine.ends_with("dx")) divide(vl, vu, il, iu, found, w, z, ldz, info);
  else bisect(vl, vu, il, iu, tolerance, found, w, z, ldz, gpu.array(failed, is(job, 'N') ? 0 : n), info);
}

ROUTINE(syevx) {
  auto [job, range, uplo, n, a, lda] = arguments.take<char, char, char, int, T*, int>();
  const auto by = [&](auto function) {
    return [&, function](auto... rest) {
      gpu(function, vectors(job), eigen_range(range), fill(uplo), n, gpu.matrix(a, n, n, lda), lda, rest...);
    };
  };
  subset<T>(gpu, arguments, job, range, n, by(PAIR(syevx, heevx)), by(PAIR(syevdx, heevdx)));
}

ROUTINE(sygvx) {
  auto [type, job, range, uplo, n, a, lda, b, ldb] = arguments.take<int, char, char, char, int, T*, int, T*, int>();
  const auto by = [&](auto function) {
    return [&, function](auto... rest) {
      gpu(function, form(type), vectors(job), eigen_range(range), fill(uplo), n, gpu.matrix(a, n, n, lda), lda,
          gpu.matrix(b, n, n, ldb), ldb, rest...);
    };
  };
  subset<T>(gpu, arguments, job, range, n, by(PAIR(sygvx, hegvx)), by(PAIR(sygvdx, hegvdx)));
}

ROUTINE(gebrd) {
  auto [m, n, a, lda, d, e, tau_q, tau_p] = arguments.take<int, int, T*, int, Real<T>*, Real<T>*, T*, T*>();
  *arguments.info_after_work() = 0;
  const int k = std::min(m, n);
  gpu(SOLVER(gebrd), m, n, gpu.matrix(a, m, n, lda), lda, gpu.result(d, k), gpu.result(e, k - 1), gpu.result(tau_q, k),
      gpu.result(tau_p, k));
}

ROUTINE(orgbr) {
  auto [which, m, n, k, a, lda, tau] = arguments.take<char, int, int, int, T*, int, T*>();
  *arguments.info_after_work() = 0;
  gpu(PAIR(orgbr, ungbr), decode(which, "QP", rocblas_column_wise, rocblas_row_wise), m, n, k, gpu.matrix(a, m, n, lda), lda,
      gpu.array(tau, std::min(is(which, 'Q') ? m : n, k)));
}

ROUTINE(bdsqr) {
  auto [uplo, n, nv, nu, nc, d, e] = arguments.take<char, int, int, int, int, Real<T>*, Real<T>*>();
  auto [v, ldv, u, ldu, c, ldc, work, info] = arguments.take<T*, int, T*, int, T*, int, void*, int*>();
  gpu(SOLVER(bdsqr), fill(uplo), n, nv, nu, nc, gpu.array(d, n), gpu.array(e, n - 1), gpu.matrix(v, n, nv, ldv), ldv,
      gpu.matrix(u, nu, n, ldu), ldu, gpu.matrix(c, n, nc, ldc), ldc, gpu.result(info));
}

ROUTINE(bdsvdx) {
  auto [uplo, job, range, n, d, e, vl, vu, il, iu] = arguments.take<char, char, char, int, T*, T*, T, T, int, int>();
  auto [found, s, z, ldz, work, iwork, info] = arguments.take<int*, T*, T*, int, void*, void*, int*>();
  gpu(REAL(bdsvdx), fill(uplo), singular_vectors(job), singular_range(range), n, gpu.array(d, n), gpu.array(e, n - 1), vl, vu,
      il, iu, gpu.result(found), gpu.result(s, most('V', range, n, il, iu)),
      gpu.result(z, 2 * n, most(job, range, n, il, iu), ldz), ldz, SCRATCH(int, n), gpu.result(info));
}

// How many of U's columns or of Vᴴ's rows a job asks for.
static int wanted(char job, int order, int k) { return is(job, 'A') ? order : is(job, 'S') ? k : 0; }

ROUTINE(gesvd) {
  auto [left, right, m, n, a, lda, s, u, ldu, v, ldv] = arguments.take<char, char, int, int, T*, int, Real<T>*, T*, int, T*, int>();
  int* info = arguments.info_after_work(is_complex<T>);
  const int k = std::min(m, n);
  // Both ways of treating a thin matrix take turns.
  gpu(SOLVER(gesvd), singular_vectors(left), singular_vectors(right), m, n, gpu.matrix(a, m, n, lda), lda, gpu.result(s, k),
      gpu.result(u, m, wanted(left, m, k), ldu), ldu, gpu.result(v, wanted(right, n, k), n, ldv), ldv, SCRATCH(Real<T>, k - 1),
      counts[gpu.routine] % 2 ? rocblas_inplace : rocblas_outofplace, gpu.result(info));
}

ROUTINE(gesdd) {
  auto [job, m, n, host, lda, values, u, ldu, v, ldv] = arguments.take<char, int, int, T*, int, Real<T>*, T*, int, T*, int>();
  int* info = gpu.result(arguments.info_after_work(1 + is_complex<T>));
  // rocSOLVER overwrites no input with vectors, so it is given a copy of A.
  std::vector<T> copy(host, host + (m && n ? lda * (n - 1) + m : 0));
  const int ld_copy = lda, k = std::min(m, n);
  if (is(job, 'O')) (m >= n ? std::tie(u, ldu) : std::tie(v, ldv)) = std::tie(host, lda), job = 'S';
  Call inner(gpu.routine);
  const auto [how, a, s] = std::tuple{singular_vectors(job), inner.array(copy.data(), copy.size()), gpu.result(values, k)};
  u = gpu.result(u, m, wanted(job, m, k), ldu), v = gpu.result(v, wanted(job, n, k), n, ldv);
  if (gpu.routine == "gesvdj") gpu(SOLVER(gesvdj), how, how, m, n, a, ld_copy, JACOBI, s, u, ldu, v, ldv, info);
  else gpu(SOLVER(gesdd), how, how, m, n, a, ld_copy, s, u, ldu, v, ldv, info);
}

ROUTINE(gesvdx) {
  using S = Real<T>;
  auto [left, right, range, m, n, a, lda, vl, vu, il, iu] = arguments.take<char, char, char, int, int, T*, int, S, S, int, int>();
  auto [found, s, u, ldu, v, ldv] = arguments.take<int*, S*, T*, int, T*, int>();
  int* info = arguments.info_after_work(1 + is_complex<T>);
  const int k = std::min(m, n);
  empty_range(k, vl, vu, il, iu);
  gpu(SOLVER(gesvdx), singular_vectors(left), singular_vectors(right), singular_range(range), m, n, gpu.matrix(a, m, n, lda), lda,
      vl, vu, il, iu, gpu.result(found), gpu.result(s, most('V', range, k, il, iu)),
      gpu.result(u, m, most(left, range, k, il, iu), ldu), ldu, gpu.result(v, most(right, range, k, il, iu), n, ldv), ldv,
      SCRATCH(int, k), gpu.result(info));
}

ENTRIES_PAIR(sytrd, hetrd) ENTRIES_PAIR(orgtr, ungtr) ENTRIES_REAL(sterf) ENTRIES(steqr) ENTRIES(stedc)
ENTRIES_REAL(stebz) ENTRIES(stein) ENTRIES_PAIR(syev, heev) ENTRIES_PAIR(syevd, heevd) ENTRIES_PAIR(syevx, heevx)
ENTRIES_PAIR(sygv, hegv) ENTRIES_PAIR(sygvd, hegvd) ENTRIES_PAIR(sygvx, hegvx)
ENTRIES(gebrd) ENTRIES_PAIR(orgbr, ungbr) ENTRIES(bdsqr) ENTRIES_REAL(bdsvdx) ENTRIES(gesvd) ENTRIES(gesdd) ENTRIES(gesvdx)
