/* What every unit test needs: CMocka, and seeded random numbers. */
#pragma once

#include "base/hash.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

typedef struct {
  uint64_t seed, drawn;
} Random;

static inline uint64_t random_below(Random *random, uint64_t bound)
{
  return hash_pair(random->seed, random->drawn++) % bound;
}

/* In [0, 1). */
static inline double random_real(Random *random) { return (double)random_below(random, 1ULL << 53) * 0x1p-53; }

static inline void assert_close_at(double actual, double expected, double tolerance, const char *file, int line)
{
  if (__builtin_fabs(actual - expected) <= tolerance * __builtin_fabs(expected))
    return;
  print_error("%.15g is not %.15g\n", actual, expected);
  _fail(file, line);
}

/* The tolerance is relative. */
#define assert_close(actual, expected, tolerance) assert_close_at(actual, expected, tolerance, __FILE__, __LINE__)
