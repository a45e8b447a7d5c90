// Copies between two strided arrays of one shape. An element is `words` of the type WORD.

struct Copy {
  WORD* to;
  const WORD* from;
  // `sign` is flipped in each element's last word, which conjugates it.
  unsigned long long count, words, sign, rank;
  // From the fastest axis to the slowest, in elements.
  struct {
    long long len, to, from;
  } axes[MOST_AXES];
};

template <class Index>
__device__ void copy_element(const Copy& copy, Index rest) {
  long long to = 0, from = 0;
#pragma unroll
  for (int axis = 0; axis < MOST_AXES; axis++) {
    if (axis >= copy.rank) break;
    const long long at = rest % Index(copy.axes[axis].len);
    rest /= Index(copy.axes[axis].len);
    to += at * copy.axes[axis].to;
    from += at * copy.axes[axis].from;
  }
  const long long words = copy.words;
  for (long long word = 0; word < words; word++)
    copy.to[to * words + word] = copy.from[from * words + word] ^ (WORD)(word + 1 == words ? copy.sign : 0);
}

extern "C" __global__ void copy(const Copy copy) {
  const unsigned long long step = 1ull * gridDim.x * blockDim.x;
  for (auto index = 1ull * blockIdx.x * blockDim.x + threadIdx.x; index < copy.count; index += step) {
    // Dividing in 64 bits is several times slower.
    if (copy.count >> 32) copy_element(copy, index);
    else copy_element(copy, unsigned(index));
  }
}
