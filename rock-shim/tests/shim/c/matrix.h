// Batches of matrices of any of rocBLAS's types, each with a copy on the host in double precision.
#include <complex.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int hipMalloc(void*, size_t), hipFree(void*), hipMemcpy(void*, const void*, size_t, int);

enum { TO_DEVICE = 1, TO_HOST = 2, NONE = 111, CONJUGATE = 113 };
enum { F16 = 150, F32, F64, C32 = 154, C64, I8 = 160, I32 = 162, BF16 = 168 };
typedef double complex Number;

static int size_of(int type) {
  return type == I8 ? 1 : type == F16 || type == BF16 ? 2 : type == F64 || type == C32 ? 8 : type == C64 ? 16 : 4;
}

// The 16-bit types hold only zeros, NaNs and normal numbers here.
static void store(int type, char* to, Number x) {
  union { float f; uint32_t u; uint16_t h; int32_t i; int8_t b; double d; float complex c; Number z; } v = {.f = x};
  uint32_t sign = v.u >> 16 & 0x8000, rest = v.u & 0x7fffffff;
  if (type == F16) v.h = x == 0 ? 0 : isnan(v.f) ? 0x7e00 : sign | (rest - 0x38000000 + 0xfff + (rest >> 13 & 1)) >> 13;
  if (type == BF16) v.h = (v.u + 0x7fff + (v.u >> 16 & 1)) >> 16;
  if (type == I8 || type == I32) v.i = isnan(creal(x)) ? 77 : creal(x);
  if (type == F64) v.d = x;
  if (type == C32) v.c = x;
  if (type == C64) v.z = x;
  memcpy(to, &v, size_of(type));
}

static Number load(int type, const char* from) {
  union { float f; uint32_t u; int32_t i; int8_t b; double d; float complex c; Number z; } v = {.z = 0};
  memcpy(&v, from, size_of(type));
  uint32_t rest = v.u & 0x7fff;
  if (type == F16) v.u = v.u >> 15 << 31 | (rest > 0x7c00 ? 0x7fc00000 : rest ? (rest << 13) + 0x38000000 : 0);
  if (type == BF16) v.u <<= 16;
  return type == I8 ? v.b : type == I32 ? v.i : type == F64 ? v.d : type == C32 ? v.c : type == C64 ? v.z : v.f;
}

// `x` as the type holds it.
static Number rounded(int type, Number x) {
  char bytes[16];
  return store(type, bytes, x), load(type, bytes);
}

struct Matrix {
  int type;
  long ld, stride, len;
  // The first of the batch, which lies last in memory if the stride is negative.
  long first;
  Number* host;
  char *device, **pointers;
};

// Small integers, so that every order of summation gives the same bits. `lead` elements come
// before the matrices, and the array of pointers leaves the last `offset` of those to the callee.
static void fill(struct Matrix* x, int columns, int batch, int poisoned, int lead, int offset) {
  static _Thread_local unsigned seed;
  int size = size_of(x->type), count = batch > 0 ? batch : 1;
  long span = labs(x->stride) * (count - 1);
  x->first = lead + (x->stride < 0 ? span : 0);
  x->len = lead + span + (x->ld > 0 && columns > 0 ? x->ld * columns : 1);
  x->host = malloc(sizeof(Number) * x->len);
  char *bytes = malloc(size * x->len), **pointers = malloc(8 * count);
  for (long i = 0; i < x->len; i++) {
    Number value = rand_r(&seed) % 7 - 3 + (rand_r(&seed) % 5 - 2) * I;
    store(x->type, bytes + size * i, poisoned ? NAN : value);
    x->host[i] = load(x->type, bytes + size * i);
  }
  if (hipMalloc(&x->device, size * x->len) || hipMalloc(&x->pointers, 8 * count)) exit(3);
  for (int i = 0; i < count; i++) pointers[i] = x->device + size * (x->first + i * x->stride - offset);
  if (hipMemcpy(x->device, bytes, size * x->len, TO_DEVICE) ||
      hipMemcpy(x->pointers, pointers, 8 * count, TO_DEVICE))
    exit(3);
  free(bytes), free(pointers);
}

static void release(struct Matrix* x) { hipFree(x->device), hipFree(x->pointers), free(x->host); }

static Number* at(struct Matrix* x, int item, long i, long j) {
  return x->host + x->first + item * x->stride + i + j * x->ld;
}

static Number of(struct Matrix* x, int item, int op, long i, long j) {
  return op == NONE ? *at(x, item, i, j) : op == CONJUGATE ? conj(*at(x, item, j, i)) : *at(x, item, j, i);
}

// How many elements differ between the device and the host, those in the gaps included.
static long differences(struct Matrix* x) {
  long size = size_of(x->type), wrong = 0;
  char* bytes = malloc(size * x->len);
  if (hipMemcpy(bytes, x->device, size * x->len, TO_HOST)) exit(3);
  for (long i = 0; i < x->len; i++) {
    Number got = load(x->type, bytes + size * i);
    wrong += got != x->host[i] && !(isnan(creal(got)) && isnan(creal(x->host[i])));
  }
  return free(bytes), wrong;
}
