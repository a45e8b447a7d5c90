// Multiplies in a circumstance, named by the argument, in which a GEMM could harm its caller.
// It exits with the line that failed.
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

#include "matrix.h"

int rocblas_create_handle(void**), rocblas_set_stream(void*, void*);
int rocblas_sgemm(void*, int, int, int, int, int, const float*, void*, int, void*, int, const float*, void*, int);
int hipStreamCreateWithFlags(void**, int), hipStreamSynchronize(void*), hipDeviceSynchronize(void);
int hipLaunchHostFunc(void*, void (*)(void*), void*);

#define TRY(call) if (call) exit(__LINE__)

enum { SIDE = 8, DEPTH = 20000, TRANSPOSE = 112, NON_BLOCKING = 1 };

struct Product { void *handle, *stream, *a, *c; };

static struct Product prepare(void) {
  static float ones[SIDE * DEPTH];
  struct Product p;
  for (int i = 0; i < SIDE * DEPTH; i++) ones[i] = 1;
  TRY(hipMalloc(&p.a, sizeof ones) || hipMalloc(&p.c, 4 * SIDE * SIDE) || hipMemcpy(p.a, ones, sizeof ones, TO_DEVICE));
  TRY(hipStreamCreateWithFlags(&p.stream, NON_BLOCKING) || rocblas_create_handle(&p.handle));
  TRY(rocblas_set_stream(p.handle, p.stream));
  return p;
}

static void* multiply(void* product) {
  struct Product* p = product;
  TRY(rocblas_sgemm(p->handle, TRANSPOSE, NONE, SIDE, SIDE, DEPTH, &(float){1}, p->a, DEPTH, p->a, DEPTH,
                    &(float){0}, p->c, SIDE));
  return NULL;
}

static void check(struct Product* p) {
  float corner;
  TRY(hipStreamSynchronize(p->stream) || hipMemcpy(&corner, p->c, 4, TO_HOST) || corner != DEPTH);
}

static void hold(void* gate) { sem_wait(gate); }

int main(int count, char** arguments) {
  if (!strcmp(arguments[1], "folder")) TRY(chdir("/"));
  struct Product first = prepare(), second = prepare();
  if (!strcmp(arguments[1], "compile")) {
    // LLVM needs megabytes of stack, and takes over these signals.
    pthread_attr_t small;
    pthread_t thread;
    TRY(pthread_attr_init(&small) || pthread_attr_setstacksize(&small, 128 << 10));
    TRY(pthread_create(&thread, &small, multiply, &first) || pthread_join(thread, NULL));
    TRY(signal(SIGUSR1, SIG_DFL) != SIG_DFL || signal(SIGTERM, SIG_DFL) != SIG_DFL);
    return check(&first), 0;
  }
  // The first stream is stuck until the second has finished.
  sem_t gate;
  alarm(300);
  TRY(sem_init(&gate, 0, 0) || hipLaunchHostFunc(first.stream, hold, &gate));
  multiply(&first), multiply(&second);
  TRY(hipStreamSynchronize(second.stream) || sem_post(&gate));
  return check(&first), check(&second), 0;
}
