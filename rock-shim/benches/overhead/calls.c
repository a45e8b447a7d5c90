// Times one small SGEMM, called over and over, and prints the nanoseconds of thread time for a call.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int rocblas_create_handle(void**);
int rocblas_sgemm(void*, int, int, int, int, int, const float*, const float*, int, const float*,
                  int, const float*, float*, int);

enum { NONE = 111, CALLS = 20000, ROUNDS = 21 };

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return 1e9 * time.tv_sec + time.tv_nsec;
}

// The argument is how many different shapes take turns.
int main(int count, char** arguments) {
  void* handle;
  float one = 1, *matrix = aligned_alloc(256, 256);
  int shapes = atoi(arguments[1]);
  if (rocblas_create_handle(&handle)) return 3;
  for (int round = 0; round < ROUNDS; round++) {
    double start = now();
    for (int i = 0; i < CALLS; i++) {
      int m = 64 + i % shapes;
      if (rocblas_sgemm(handle, NONE, NONE, m, 64, 64, &one, matrix, m, matrix, 64, &one, matrix, m)) return 4;
    }
    printf("%f\n", (now() - start) / CALLS);
  }
  return 0;
}
