// Computes one deep product in circumstances that are hard on a workspace which the shim keeps.
// It prints the largest error and a hash of the bits for each, or exits with the line that failed.
#include <stdio.h>

#include "matrix.h"

int rocblas_create_handle(void**), rocblas_set_stream(void*, void*), rocblas_set_atomics_mode(void*, int);
int rocblas_sgemm(void*, int, int, int, int, int, const float*, void*, int, void*, int, const float*, void*, int);
int hipStreamCreateWithFlags(void**, int), hipStreamBeginCapture(void*, int), hipStreamEndCapture(void*, void**);
int hipGraphInstantiate(void**, void*, void*, void*, size_t), hipGraphLaunch(void*, void*);
int hipDeviceSynchronize(void), hipDeviceReset(void);

#define TRY(call) if (call) exit(__LINE__)

enum { SIDE = 20, DEPTH = 20000, TRANSPOSE = 112, NON_BLOCKING = 1, GLOBAL = 0 };
enum Capture { UNCAPTURED, ITS_STREAM, ANOTHER_STREAM };

static float a[SIDE][DEPTH], c[SIDE][SIDE];

static void gram(enum Capture capture, int allows_atomics, int is_legacy) {
  void *handle, *stream = (void*)1, *other, *on_a, *on_c, *graph, *runnable;
  TRY(hipMalloc(&on_a, sizeof a) || hipMalloc(&on_c, sizeof c) || hipMemcpy(on_a, a, sizeof a, TO_DEVICE));
  TRY(hipStreamCreateWithFlags(&other, NON_BLOCKING) || (!is_legacy && hipStreamCreateWithFlags(&stream, NON_BLOCKING)));
  TRY(rocblas_create_handle(&handle) || rocblas_set_stream(handle, stream));
  TRY(rocblas_set_atomics_mode(handle, allows_atomics));
  void* captured = capture == ITS_STREAM ? stream : other;
  TRY(capture && hipStreamBeginCapture(captured, GLOBAL));
  TRY(rocblas_sgemm(handle, TRANSPOSE, NONE, SIDE, SIDE, DEPTH, &(float){1}, on_a, DEPTH, on_a, DEPTH,
                    &(float){0}, on_c, SIDE));
  TRY(capture && hipStreamEndCapture(captured, &graph));
  TRY(capture == ITS_STREAM && (hipGraphInstantiate(&runnable, graph, 0, 0, 0) || hipGraphLaunch(runnable, stream)));
  TRY(hipDeviceSynchronize() || hipMemcpy(c, on_c, sizeof c, TO_HOST));
  double worst = 0;
  uint32_t hash = 0, bits;
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++) {
      double sum = 0;
      for (int l = 0; l < DEPTH; l++) sum += (double)a[i][l] * a[j][l];
      double error = fabs(c[i][j] / sum - 1);
      if (error > worst || isnan(error)) worst = error;
      memcpy(&bits, &c[i][j], 4), hash = hash * 31 + bits;
    }
  printf("%g %u\n", worst, hash);
}

int main(void) {
  for (int i = 0; i < SIDE; i++)
    for (int l = 0; l < DEPTH; l++) a[i][l] = rand() / (float)RAND_MAX;
  gram(ANOTHER_STREAM, 1, 0);
  gram(UNCAPTURED, 1, 1);
  TRY(hipDeviceReset());
  gram(UNCAPTURED, 1, 0);
  gram(UNCAPTURED, 0, 0);
  gram(ITS_STREAM, 0, 0);
}
