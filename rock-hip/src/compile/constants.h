// The constants of <math.h>, for a run-time compiler.
#ifndef ROCK_CONSTANTS_H
#define ROCK_CONSTANTS_H

// NVRTC has no built-in for these, and clang does not take a division by zero for a constant.
#ifdef __CUDACC_RTC__
#define ROCK_INFINITY (1.0f / 0.0f)
#define ROCK_NAN (0.0f / 0.0f)
#else
#define ROCK_INFINITY __builtin_inff()
#define ROCK_NAN __builtin_nanf("")
#endif

#ifndef INFINITY
#define INFINITY ROCK_INFINITY
#endif
#ifndef NAN
#define NAN ROCK_NAN
#endif
#ifndef HUGE_VAL
#define HUGE_VAL ((double)ROCK_INFINITY)
#define HUGE_VALF ROCK_INFINITY
#endif
#ifndef M_PI
#define M_PI 3.14159265358979323846
#define M_PI_2 (M_PI / 2)
#define M_PI_4 (M_PI / 4)
#define M_1_PI 0.31830988618379067154
#define M_2_PI (2 * M_1_PI)
#define M_2_SQRTPI 1.12837916709551257390
#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 (M_SQRT2 / 2)
#endif

#endif
