/* The compiler extensions that the project relies on. GCC and Clang both have them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define EXPORTED __attribute__((visibility("default")))
#define COLD __attribute__((cold, noinline))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define PRINTF_LIKE(format_index, first_index) __attribute__((format(printf, format_index, first_index)))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* The loader picks the version for the widest vectors that the processor has. */
#ifdef __x86_64__
#define VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORIZED
#endif

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

/* Both evaluate an argument twice. */
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

/* With many ranks, each object that a queue leads to is a cache miss. Any address will do. */
static inline void prefetch(const void *start, size_t bytes)
{
  for (size_t offset = 0; offset < bytes; offset += 64)
    __builtin_prefetch((const void *)((uintptr_t)start + offset));
}
