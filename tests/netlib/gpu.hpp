// What both preloads share: carrying a Fortran call's arrays to the GPU and back, and counting calls.
#pragma once

#include <hip/hip_runtime_api.h>
#include <rocblas/rocblas.h>

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <tuple>
#include <vector>

using C32 = rocblas_float_complex;
using C64 = rocblas_double_complex;

template <class T>
constexpr int type_index = std::is_same_v<T, double> + 2 * std::is_same_v<T, C32> + 3 * std::is_same_v<T, C64>;
template <class T>
constexpr bool is_complex = type_index<T> >= 2;
template <class T>
using Real = std::conditional_t<type_index<T> % 2 == 0, float, double>;

// The one of four functions that is for the type T.
#define BY_TYPE(s, d, c, z) std::get<type_index<T>>(std::make_tuple(s, d, c, z))

inline void require(int status, const char* what) {
  if (status == 0) return;
  std::fprintf(stderr, "%s failed with status %d\n", what, status);
  std::exit(1);
}

// The runner reads these lines.
inline struct Counts : std::map<std::string, long> {
  ~Counts() {
    for (const auto& [routine, count] : *this) std::fprintf(stderr, "GPU calls: %s %ld\n", routine.c_str(), count);
  }
} counts;

// One call. Each array gets an allocation of exactly its size, so the emulator sees any overrun.
class Call {
  struct Array {
    void *host, *device;
    std::string before;
  };
  std::vector<Array> arrays;

 public:
  const std::string routine;

  explicit Call(std::string routine) : routine(std::move(routine)) {}

  // Inputs come back too, since the tests check that they are unchanged.
  ~Call() {
    for (const auto& [host, device, before] : arrays) {
      std::string after = before;
      require(hipMemcpy(after.data(), device, after.size(), hipMemcpyDeviceToHost), routine.c_str());
      require(hipFree(device), "hipFree");
      if (host && after != before) std::memcpy(host, after.data(), after.size());
    }
  }

  template <class Function, class... Arguments>
  void operator()(Function function, Arguments... arguments) {
    static const rocblas_handle handle = [] {
      rocblas_handle made;
      require(rocblas_create_handle(&made), "rocblas_create_handle");
      return made;
    }();
    require(function(handle, arguments...), routine.c_str());
    counts[routine]++;
  }

  // With no `host`, it is scratch memory full of NaN.
  template <class T>
  T* array(T* host, long count) {
    std::string bytes(std::max(count, 0L) * sizeof(T), '\xff');
    if (host) std::memcpy(bytes.data(), host, bytes.size());
    void* device;
    require(hipMalloc(&device, std::max<size_t>(bytes.size(), 1)), "hipMalloc");
    require(hipMemcpy(device, bytes.data(), bytes.size(), hipMemcpyHostToDevice), "hipMemcpy");
    arrays.push_back({host, device, std::move(bytes)});
    return static_cast<T*>(device);
  }

  template <class T>
  T* matrix(T* host, int rows, int columns, int ld) {
    return array(host, rows > 0 && columns > 0 ? long(ld) * (columns - 1) + rows : 0);
  }

  template <class T>
  T* vector(T* host, int n, int step) {
    return matrix(host, 1, n, std::abs(step));
  }

  // It starts as NaN, so that an earlier call's answer cannot pass for this one's.
  template <class T>
  T* result(T* host, int rows = 1, int columns = 1, int ld = 0) {
    for (long j = 0; rows > 0 && j < columns; j++) std::memset(host + j * ld, 0xff, rows * sizeof(T));
    return matrix(host, rows, columns, ld);
  }
};

// The value that stands where `letter` does in `letters`.
template <class Enum, class... Others>
Enum decode(char letter, const char* letters, Enum first, Others... others) {
  const char* found = std::strchr(letters, std::toupper(letter));
  require(!found, letters);
  return std::vector<Enum>{first, others...}[found - letters];
}

inline auto operation(char letter) {
  return decode(letter, "NTC", rocblas_operation_none, rocblas_operation_transpose, rocblas_operation_conjugate_transpose);
}
inline auto fill(char letter) { return decode(letter, "UL", rocblas_fill_upper, rocblas_fill_lower); }
inline auto side(char letter) { return decode(letter, "LR", rocblas_side_left, rocblas_side_right); }
inline auto diagonal(char letter) { return decode(letter, "NU", rocblas_diagonal_non_unit, rocblas_diagonal_unit); }
inline bool is(char letter, char capital) { return std::toupper(letter) == capital; }
