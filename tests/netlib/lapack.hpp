// Takes over LAPACK's entry points, and decides which calls go to rocSOLVER.
//
// A call does if the test program itself makes it and NETLIB_ROUTINES names the routine. Those that
// LAPACK and the matrix generators make stay on the CPU, as do queries for a workspace's size. The
// variable holds words such as `syevd`, or `syevd=syevj` to put another routine to the same tests.
#pragma once

#include <dlfcn.h>
#include <rocsolver/rocsolver.h>

#include <array>
#include <sstream>

#include "gpu.hpp"

#define SOLVER(name) PAIR(name, name)
#define PAIR(real, complex) BY_TYPE(rocsolver_s##real, rocsolver_d##real, rocsolver_c##complex, rocsolver_z##complex)
#define REAL(name) BY_TYPE(rocsolver_s##name, rocsolver_d##name, 0, 0)

struct WorkspaceQuery {};

// A Fortran call's arguments, which are all addresses.
struct Arguments {
  std::array<void*, 32> all;
  int next = 0;

  template <class Wanted>
  Wanted one() {
    if constexpr (std::is_pointer_v<Wanted>) return static_cast<Wanted>(all[next++]);
    else return *static_cast<Wanted*>(all[next++]);
  }

  template <class... Wanted>
  std::tuple<Wanted...> take() {
    return {one<Wanted>()...};
  }

  // Passes over `work` and `lwork`, and then over `more` arguments, and returns `info`.
  int* info_after_work(int more = 0) {
    if (std::get<1>(take<void*, int>()) == -1) throw WorkspaceQuery{};
    next += more;
    return one<int*>();
  }
};

// rocSOLVER's name for what serves `routine`, or nothing.
inline std::string substitute(const std::string& routine) {
  std::istringstream words(std::getenv("NETLIB_ROUTINES"));
  for (std::string word; words >> word;)
    if (word.substr(0, word.find('=')) == routine) return word.substr(word.find('=') + 1);
  return {};
}

// The program defines xerbla, so that it can check error exits.
inline bool is_in_program(void* code) {
  static Dl_info program;
  static const int is_known = dladdr(dlsym(RTLD_DEFAULT, "xerbla_"), &program);
  Dl_info caller;
  return is_known && dladdr(code, &caller) && caller.dli_fbase == program.dli_fbase;
}

#define EIGHT(form, a) form(a##0), form(a##1), form(a##2), form(a##3), form(a##4), form(a##5), form(a##6), form(a##7)
#define ALL_32(form) EIGHT(form, a), EIGHT(form, b), EIGHT(form, c), EIGHT(form, d)
#define PARAMETER(name) void* name
#define ARGUMENT(name) name

// No routine has 32 arguments, the lengths of its strings included. The spare ones are harmless.
#define ENTRY(Type, symbol, name)                                                                   \
  extern "C" void symbol##_(ALL_32(PARAMETER)) {                                                    \
    static const std::string routine = substitute(#name);                                           \
    static const auto reference = reinterpret_cast<decltype(&symbol##_)>(dlsym(RTLD_NEXT, #symbol "_")); \
    if (!routine.empty() && is_in_program(__builtin_return_address(0))) try {                       \
        Call gpu(routine);                                                                          \
        return name<Type>(gpu, {{ALL_32(ARGUMENT)}});                                               \
      } catch (WorkspaceQuery) {                                                                    \
      }                                                                                             \
    reference(ALL_32(ARGUMENT));                                                                    \
  }
#define ENTRIES_REAL(name) ENTRY(float, s##name, name) ENTRY(double, d##name, name)
#define ENTRIES_PAIR(name, complex) ENTRIES_REAL(name) ENTRY(C32, c##complex, name) ENTRY(C64, z##complex, name)
#define ENTRIES(name) ENTRIES_PAIR(name, name)

// Defines what serves a routine.
#define ROUTINE(name) \
  template <class T>  \
  void name(Call& gpu, Arguments arguments)
