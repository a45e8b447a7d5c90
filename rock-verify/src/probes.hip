// A value that differs for every word and every round, and is never zero.
__device__ inline unsigned stamp(unsigned round, unsigned i) { return (round + 1) << 16 | i; }

extern "C" __global__ void probe_write(unsigned* words, unsigned round) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  words[i] = stamp(round, i);
}

// Reads back to front, so that a word is read on another compute unit than wrote it, and on the
// same one that cached it in the round before.
extern "C" __global__ void probe_read(const unsigned* words, unsigned round, unsigned* fresh) {
  const unsigned i = gridDim.x * blockDim.x - 1 - (blockIdx.x * blockDim.x + threadIdx.x);
  if (words[i] == stamp(round, i)) fresh[i] += 1;
}
