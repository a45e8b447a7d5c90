// LAPACK's linear systems, orthogonal factorisations and least squares, served by rocSOLVER.
#include "lapack.hpp"

ROUTINE(getrf) {
  auto [m, n, a, lda, pivots, info] = arguments.take<int, int, T*, int, int*, int*>();
  gpu(SOLVER(getrf), m, n, gpu.matrix(a, m, n, lda), lda, gpu.result(pivots, std::min(m, n)), gpu.result(info));
}

ROUTINE(getrs) {
  auto [op, n, count, a, lda, pivots, b, ldb, info] = arguments.take<char, int, int, T*, int, int*, T*, int, int*>();
  gpu(SOLVER(getrs), operation(op), n, count, gpu.matrix(a, n, n, lda), lda, gpu.array(pivots, n),
      gpu.matrix(b, n, count, ldb), ldb);
  *info = 0;
}

ROUTINE(getri) {
  auto [n, a, lda, pivots] = arguments.take<int, T*, int, int*>();
  int* info = arguments.info_after_work();
  gpu(SOLVER(getri), n, gpu.matrix(a, n, n, lda), lda, gpu.array(pivots, n), gpu.result(info));
}

ROUTINE(gesv) {
  auto [n, count, a, lda, pivots, b, ldb, info] = arguments.take<int, int, T*, int, int*, T*, int, int*>();
  gpu(SOLVER(gesv), n, count, gpu.matrix(a, n, n, lda), lda, gpu.result(pivots, n), gpu.matrix(b, n, count, ldb), ldb,
      gpu.result(info));
}

ROUTINE(potrf) {
  auto [uplo, n, a, lda, info] = arguments.take<char, int, T*, int, int*>();
  gpu(SOLVER(potrf), fill(uplo), n, gpu.matrix(a, n, n, lda), lda, gpu.result(info));
}

ROUTINE(potri) {
  auto [uplo, n, a, lda, info] = arguments.take<char, int, T*, int, int*>();
  gpu(SOLVER(potri), fill(uplo), n, gpu.matrix(a, n, n, lda), lda, gpu.result(info));
}

ROUTINE(potrs) {
  auto [uplo, n, count, a, lda, b, ldb, info] = arguments.take<char, int, int, T*, int, T*, int, int*>();
  gpu(SOLVER(potrs), fill(uplo), n, count, gpu.matrix(a, n, n, lda), lda, gpu.matrix(b, n, count, ldb), ldb);
  *info = 0;
}

ROUTINE(posv) {
  auto [uplo, n, count, a, lda, b, ldb, info] = arguments.take<char, int, int, T*, int, T*, int, int*>();
  gpu(SOLVER(posv), fill(uplo), n, count, gpu.matrix(a, n, n, lda), lda, gpu.matrix(b, n, count, ldb), ldb, gpu.result(info));
}

ROUTINE(sytrf) {
  auto [uplo, n, a, lda, pivots] = arguments.take<char, int, T*, int, int*>();
  int* info = arguments.info_after_work();
  gpu(SOLVER(sytrf), fill(uplo), n, gpu.matrix(a, n, n, lda), lda, gpu.result(pivots, n), gpu.result(info));
}

ROUTINE(trtri) {
  auto [uplo, diag, n, a, lda, info] = arguments.take<char, char, int, T*, int, int*>();
  gpu(SOLVER(trtri), fill(uplo), diagonal(diag), n, gpu.matrix(a, n, n, lda), lda, gpu.result(info));
}

template <class T, class Function>
void factor(Call& gpu, Arguments& arguments, Function function) {
  auto [m, n, a, lda, tau] = arguments.take<int, int, T*, int, T*>();
  *arguments.info_after_work() = 0;
  gpu(function, m, n, gpu.matrix(a, m, n, lda), lda, gpu.result(tau, std::min(m, n)));
}
ROUTINE(geqrf) { factor<T>(gpu, arguments, SOLVER(geqrf)); }
ROUTINE(gelqf) { factor<T>(gpu, arguments, SOLVER(gelqf)); }
ROUTINE(geqlf) { factor<T>(gpu, arguments, SOLVER(geqlf)); }
ROUTINE(gerqf) { factor<T>(gpu, arguments, SOLVER(gerqf)); }

template <class T, class Function>
void generate(Call& gpu, Arguments& arguments, Function function) {
  auto [m, n, k, a, lda, tau] = arguments.take<int, int, int, T*, int, T*>();
  *arguments.info_after_work() = 0;
  gpu(function, m, n, k, gpu.matrix(a, m, n, lda), lda, gpu.array(tau, k));
}
ROUTINE(orgqr) { generate<T>(gpu, arguments, PAIR(orgqr, ungqr)); }
ROUTINE(orglq) { generate<T>(gpu, arguments, PAIR(orglq, unglq)); }
ROUTINE(orgql) { generate<T>(gpu, arguments, PAIR(orgql, ungql)); }

template <class T, class Function>
void multiply(Call& gpu, Arguments& arguments, Function function, bool by_rows) {
  auto [from, op, m, n, k, a, lda, tau, c, ldc] = arguments.take<char, char, int, int, int, T*, int, T*, T*, int>();
  *arguments.info_after_work() = 0;
  const int order = is(from, 'L') ? m : n;
  gpu(function, side(from), operation(op), m, n, k, gpu.matrix(a, by_rows ? k : order, by_rows ? order : k, lda), lda,
      gpu.array(tau, k), gpu.matrix(c, m, n, ldc), ldc);
}
ROUTINE(ormqr) { multiply<T>(gpu, arguments, PAIR(ormqr, unmqr), false); }
ROUTINE(ormlq) { multiply<T>(gpu, arguments, PAIR(ormlq, unmlq), true); }
ROUTINE(ormql) { multiply<T>(gpu, arguments, PAIR(ormql, unmql), false); }

ROUTINE(gels) {
  auto [op, m, n, count, a, lda, b, ldb] = arguments.take<char, int, int, int, T*, int, T*, int>();
  int* info = arguments.info_after_work();
  gpu(SOLVER(gels), operation(op), m, n, count, gpu.matrix(a, m, n, lda), lda, gpu.matrix(b, std::max(m, n), count, ldb), ldb,
      gpu.result(info));
}

ENTRIES(getrf) ENTRIES(getrs) ENTRIES(getri) ENTRIES(gesv)
ENTRIES(potrf) ENTRIES(potri) ENTRIES(potrs) ENTRIES(posv) ENTRIES(sytrf) ENTRIES(trtri)
ENTRIES(geqrf) ENTRIES(gelqf) ENTRIES(geqlf) ENTRIES(gerqf) ENTRIES(gels)
ENTRIES_PAIR(orgqr, ungqr) ENTRIES_PAIR(orglq, unglq) ENTRIES_PAIR(orgql, ungql)
ENTRIES_PAIR(ormqr, unmqr) ENTRIES_PAIR(ormlq, unmlq) ENTRIES_PAIR(ormql, unmql)
