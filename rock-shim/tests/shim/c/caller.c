// A program that uses rocBLAS. It makes one GEMM for each line of its input (see `Gemm` in
// call.rs), and prints its status. With a device behind it, it also checks the result.
//
// With the variable THREADS, that many threads share the devices, and each makes every call.
// With HOOK, it registers the hook of the library at that path.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#include "matrix.h"

int hipStreamCreateWithFlags(void**, unsigned), hipStreamSynchronize(void*), hipSetDevice(int);
int hipStreamBeginCapture(void*, int), hipStreamEndCapture(void*, void**), hipGetLastError(void);
int hipGraphInstantiate(void**, void*, void*, char*, size_t), hipGraphLaunch(void*, void*);
int hipGetDeviceCount(int*), rocblas_create_handle(void**), rocblas_set_stream(void*, void*);
int rocblas_set_pointer_mode(void*, int), rocblas_start_device_memory_size_query(void*);
int rocblas_stop_device_memory_size_query(void*, size_t*);

#define IS(flag) (strstr(g->flags, "," flag ",") != NULL)
#define NAMED(part) (strstr(g->symbol, part) != NULL)

// What a template is told to add to each address.
enum { OFFSET = 4 };

struct Gemm {
  char symbol[200], flags[200];
  int op_a, op_b, m, n, k, batch, compute, ex_flags;
  struct Matrix a, b, c, d;
};

// On x86-64 every argument here takes one 8-byte slot, so one call serves all signatures.
struct Arguments { long slot[30]; int count; };

static void push(struct Arguments* list, long value) { list->slot[list->count++] = value; }

// The upper half of a 32-bit argument is junk, as the ABI allows.
static void push_int(struct Arguments* list, struct Gemm* g, long value) {
  push(list, NAMED("_64") ? value : (uint32_t)value | 0x5aL << 32);
}

static void push_matrix(struct Arguments* list, struct Gemm* g, struct Matrix* x, int is_null, int is_askew) {
  int offset = NAMED("template") ? OFFSET : 0, has_array = NAMED("gemm_batched");
  char* start = has_array ? (char*)x->pointers : x->device + size_of(x->type) * (x->first - offset);
  push(list, is_null ? 0 : (long)start + (is_askew ? has_array ? 4 : size_of(x->type) / 2 : 0));
  if (NAMED("_ex")) push(list, x->type);
  if (NAMED("template")) push(list, offset);
  push_int(list, g, x->ld + ((long)IS("huge-ld") << 32));
  if (NAMED("template") || NAMED("strided")) push(list, x->stride);
}

static struct Arguments arguments(struct Gemm* g, void* handle, char* scalars) {
  struct Arguments list = {{IS("null-handle") ? 0 : (long)handle, g->op_a, g->op_b}, 3};
  push_int(&list, g, g->m), push_int(&list, g, g->n), push_int(&list, g, g->k);
  push(&list, IS("null-alpha") ? 0 : (long)scalars);
  push_matrix(&list, g, &g->a, IS("null-a"), 0);
  push_matrix(&list, g, &g->b, IS("null-b"), IS("askew-b"));
  push(&list, IS("null-beta") ? 0 : (long)scalars + 16);
  push_matrix(&list, g, &g->c, IS("null-c"), 0);
  if (NAMED("_ex")) {
    struct Matrix d = g->d;
    d.ld = IS("short-ldd") ? g->m - 1 : d.ld + IS("other-ldd");
    d.stride += IS("other-stride");
    push_matrix(&list, g, &d, IS("null-d"), IS("askew-d"));
  }
  if (NAMED("batched") || NAMED("template")) push_int(&list, g, g->batch);
  if (NAMED("_ex")) push(&list, g->compute), push(&list, 0), push(&list, 0), push(&list, g->ex_flags);
  return list;
}

static int call(const char* symbol, long* s) {
#define TEN(i) s[i], s[i + 1], s[i + 2], s[i + 3], s[i + 4], s[i + 5], s[i + 6], s[i + 7], s[i + 8], s[i + 9]
  return ((int (*)(long, ...))dlsym(RTLD_DEFAULT, symbol))(TEN(0), TEN(10), TEN(20));
}

static void multiply_on_host(struct Gemm* g, Number alpha, Number beta) {
  for (int item = 0; item < g->batch; item++)
    for (long j = 0; j < g->n; j++)
      for (long i = 0; i < g->m; i++) {
        Number sum = 0, old = beta != 0 ? beta * *at(&g->c, item, i, j) : 0;
        for (long l = 0; l < g->k && alpha != 0; l++)
          sum += of(&g->a, item, g->op_a, i, l) * of(&g->b, item, g->op_b, l, j);
        *at(&g->d, item, i, j) = rounded(g->d.type, (g->k ? alpha * sum : 0) + old);
      }
}

struct Session { pthread_t thread; int device; FILE* out; char* text; size_t len; };

// HIP refuses a plain copy while any thread captures. So threads take turns, except in the GEMMs
// that they do not capture, which all begin together.
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t together;

static void* run(void* argument) {
  pthread_mutex_lock(&turn);
  struct Session* session = argument;
  FILE *in = fopen("/dev/stdin", "r"), *out = session->out;
  void *handle, *stream, *graph, *replay;
  char on_host[32], *on_device;
  if (hipSetDevice(session->device) || rocblas_create_handle(&handle) ||
      hipStreamCreateWithFlags(&stream, 0) || rocblas_set_stream(handle, stream) || hipMalloc(&on_device, 32))
    exit(3);
  struct Gemm gemm, *g = &gemm;
  double real[2];
  int type_d;
  while (fscanf(in, "%199s %d %d %d %d %d %d %d %d %d %d %d %d %lf %lf %ld %ld %ld %ld %ld %ld %199s", g->symbol,
                &g->a.type, &g->b.type, &g->c.type, &type_d, &g->compute, &g->ex_flags, &g->op_a, &g->op_b,
                &g->m, &g->n, &g->k, &g->batch, real, real + 1, &g->a.ld, &g->b.ld, &g->c.ld, &g->a.stride,
                &g->b.stride, &g->c.stride, g->flags) == 22) {
    for (int i = 0; i < 2; i++) store(g->compute, on_host + 16 * i, real[i] + (real[i] > 1) * I);
    Number alpha = load(g->compute, on_host), beta = load(g->compute, on_host + 16);
    int offset = NAMED("template") ? OFFSET : 0, lead = offset + IS("odd-start");
    fill(&g->a, g->op_a == NONE ? g->k : g->m, g->batch, alpha == 0, lead, offset);
    fill(&g->b, g->op_b == NONE ? g->n : g->k, g->batch, alpha == 0, lead, offset);
    fill(&g->c, g->n, g->batch, beta == 0, lead, offset);
    g->d = g->c, g->d.type = type_d;
    if (IS("own-d")) g->d.ld++, g->d.stride += g->n + 2, fill(&g->d, g->n, g->batch, 1, lead, offset);
    hipMemcpy(on_device, on_host, 32, TO_DEVICE);
    struct Arguments list = arguments(g, handle, IS("device-scalars") ? on_device : on_host);
    rocblas_set_pointer_mode(handle, IS("device-scalars"));
    if (IS("query")) rocblas_start_device_memory_size_query(handle);
    if (IS("capture")) hipStreamBeginCapture(stream, getenv("THREADS") ? 1 : 0);
    if (IS("other-device")) hipSetDevice(!session->device);
    if (IS("earlier-error")) hipSetDevice(-1);

    if (!IS("capture")) pthread_mutex_unlock(&turn), pthread_barrier_wait(&together);
    fprintf(out, "begin");
    fprintf(out, "; status %d", call(g->symbol, list.slot));
    if (!IS("capture")) pthread_mutex_lock(&turn);
    int last_error = hipGetLastError();
    if (last_error) fprintf(out, "; last error %d", last_error);
    fprintf(out, "; end");

    hipSetDevice(session->device);
    if (IS("query")) rocblas_stop_device_memory_size_query(handle, &(size_t){0});
    if (IS("capture") && (hipStreamEndCapture(stream, &graph) ||
                          hipGraphInstantiate(&replay, graph, NULL, NULL, 0)))
      exit(3);
    // Only a replay may change the result.
    long wrong = IS("capture") && IS("verify") ? hipStreamSynchronize(stream) + differences(&g->d) : 0;
    if ((IS("capture") && hipGraphLaunch(replay, stream)) || hipStreamSynchronize(stream)) exit(3);
    if (IS("verify")) {
      multiply_on_host(g, alpha, beta);
      fprintf(out, "; %ld wrong", wrong + differences(&g->d) + (IS("own-d") ? differences(&g->c) : 0));
    }
    fprintf(out, "\n");
    release(&g->a), release(&g->b), release(&g->c);
    if (IS("own-d")) release(&g->d);
  }
  if (!feof(in)) exit(4);
  return pthread_mutex_unlock(&turn), NULL;
}

int main(void) {
  setbuf(stdout, NULL);
  if (getenv("HOOK")) {
    long hook[30] = {(long)dlsym(dlopen(getenv("HOOK"), RTLD_NOW | RTLD_LOCAL), "rock_gemm_hook_v1")};
    if (call("rock_register_gemm_hook_v1", hook) != 1) return 3;
  }
  int count = getenv("THREADS") ? atoi(getenv("THREADS")) : 1, devices;
  pthread_barrier_init(&together, NULL, count);
  if (count == 1) return run(&(struct Session){.out = stdout}), 0;
  struct Session sessions[count];
  if (hipGetDeviceCount(&devices)) return 3;
  for (struct Session* s = sessions; s < sessions + count; s++) {
    s->device = (s - sessions) % devices, s->out = open_memstream(&s->text, &s->len);
    if (pthread_create(&s->thread, NULL, run, s)) return 3;
  }
  for (struct Session* s = sessions; s < sessions + count; s++)
    pthread_join(s->thread, NULL), fclose(s->out), fputs(s->text, stdout);
  return 0;
}
