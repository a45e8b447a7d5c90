// A program that uses rocBLAS. It makes one GEMM for each line of its input (see `Gemm` in
// call.rs), and prints its status. With a device behind it, it also checks C.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int hipMalloc(void*, size_t), hipFree(void*), hipMemcpy(void*, const void*, size_t, int);
int hipStreamCreateWithFlags(void**, unsigned), hipStreamSynchronize(void*), hipSetDevice(int);
int hipStreamBeginCapture(void*, int), hipStreamEndCapture(void*, void**), hipGetLastError(void);
int hipGraphInstantiate(void**, void*, void*, char*, size_t), hipGraphLaunch(void*, void*);
int rocblas_create_handle(void**), rocblas_set_stream(void*, void*);
int rocblas_set_pointer_mode(void*, int), rocblas_start_device_memory_size_query(void*);
int rocblas_stop_device_memory_size_query(void*, size_t*);
int rocblas_sgemm(void*, int, int, int, int, int, const float*, const float*, int, const float*,
                  int, const float*, float*, int);
int rocblas_sgemm_strided_batched(void*, int, int, int, int, int, const float*, const float*, int,
                                  int64_t, const float*, int, int64_t, const float*, float*, int,
                                  int64_t, int);

enum { TO_DEVICE = 1, TO_HOST = 2, NONE = 111 };

struct Matrix {
  int ld;
  long stride, len;
  // The first of the batch, which lies last in memory if the stride is negative.
  long first;
  float *host, *device;
};

// Small integers, so that every order of summation gives the same bits.
static void fill(struct Matrix* x, int columns, int batch, int poisoned) {
  long span = labs(x->stride) * (batch > 0 ? batch - 1 : 0);
  x->first = x->stride < 0 ? span : 0;
  x->len = span + (x->ld > 0 && columns > 0 ? (long)x->ld * columns : 1);
  x->host = malloc(4 * x->len);
  for (long i = 0; i < x->len; i++) x->host[i] = poisoned ? NAN : rand() % 7 - 3;
  if (hipMalloc(&x->device, 4 * x->len) || hipMemcpy(x->device, x->host, 4 * x->len, TO_DEVICE))
    exit(3);
}

static float* at(struct Matrix* x, int item, int op, long i, long j) {
  return x->host + x->first + item * x->stride + (op == NONE ? i + j * x->ld : j + i * x->ld);
}

int main(void) {
  void *handle, *stream, *graph, *replay;
  float* on_device;
  setbuf(stdout, NULL);
  if (rocblas_create_handle(&handle) || hipStreamCreateWithFlags(&stream, 0) ||
      rocblas_set_stream(handle, stream) || hipMalloc(&on_device, 8))
    return 3;
  int op_a, op_b, m, n, k, batch;
  float on_host[2];
  struct Matrix a, b, c;
  char flags[200];
  while (scanf("%d %d %d %d %d %d %f %f %d %d %d %ld %ld %ld %199s", &op_a, &op_b, &m, &n, &k,
               &batch, on_host, on_host + 1, &a.ld, &b.ld, &c.ld, &a.stride, &b.stride, &c.stride,
               flags) == 15) {
#define IS(flag) (strstr(flags, "," flag ",") != NULL)
    float alpha = on_host[0], beta = on_host[1];
    fill(&a, op_a == NONE ? k : m, batch, alpha == 0);
    fill(&b, op_b == NONE ? n : k, batch, alpha == 0);
    fill(&c, n, batch, beta == 0);
    hipMemcpy(on_device, on_host, 8, TO_DEVICE);
    float* scalars = IS("device-scalars") ? on_device : on_host;
    rocblas_set_pointer_mode(handle, IS("device-scalars"));
    if (IS("query")) rocblas_start_device_memory_size_query(handle);
    if (IS("capture")) hipStreamBeginCapture(stream, 0);
    if (IS("other-device")) hipSetDevice(1);
    if (IS("earlier-error")) hipSetDevice(-1);

    void* h = IS("null-handle") ? NULL : handle;
    float *pa = IS("null-a") ? NULL : a.device + a.first, *p_alpha = IS("null-alpha") ? NULL : scalars;
    float *pb = IS("null-b") ? NULL : b.device + b.first, *p_beta = IS("null-beta") ? NULL : scalars + 1;
    float* pc = IS("null-c") ? NULL : c.device + c.first;
    printf("begin");
    int status = IS("plain")
        ? rocblas_sgemm(h, op_a, op_b, m, n, k, p_alpha, pa, a.ld, pb, b.ld, p_beta, pc, c.ld)
        : rocblas_sgemm_strided_batched(h, op_a, op_b, m, n, k, p_alpha, pa, a.ld, a.stride, pb,
                                        b.ld, b.stride, p_beta, pc, c.ld, c.stride, batch);
    printf("; status %d", status);
    int last_error = hipGetLastError();
    if (last_error) printf("; last error %d", last_error);
    printf("; end");

    hipSetDevice(0);
    if (IS("query")) rocblas_stop_device_memory_size_query(handle, &(size_t){0});
    if (IS("capture") && (hipStreamEndCapture(stream, &graph) ||
                          hipGraphInstantiate(&replay, graph, NULL, NULL, 0) ||
                          hipGraphLaunch(replay, stream)))
      return 3;
    if (hipStreamSynchronize(stream)) return 3;
    if (IS("verify")) {
      for (int item = 0; item < batch && status == 0; item++)
        for (long j = 0; j < n; j++)
          for (long i = 0; i < m; i++) {
            float sum = 0, *out = at(&c, item, NONE, i, j);
            for (long l = 0; l < k && alpha != 0; l++)
              sum += *at(&a, item, op_a, i, l) * *at(&b, item, op_b, l, j);
            *out = (k ? alpha * sum : 0) + (beta != 0 ? beta * *out : 0);
          }
      // The gaps between columns are compared too.
      long wrong = 0;
      float* got = malloc(4 * c.len);
      if (hipMemcpy(got, c.device, 4 * c.len, TO_HOST)) return 3;
      for (long i = 0; i < c.len; i++) wrong += got[i] != c.host[i] && !(isnan(got[i]) && isnan(c.host[i]));
      printf("; %ld wrong", wrong);
      free(got);
    }
    printf("\n");
    hipFree(a.device), hipFree(b.device), hipFree(c.device);
    free(a.host), free(b.host), free(c.host);
  }
  return !feof(stdin);
}
