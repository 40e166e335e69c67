/* The frame of a benchmark program. Standard MPI only.
 *
 *   PROGRAM PATTERN ROUNDS BYTES [SEED]
 *
 * Payloads carry a stamp that their receiver verifies. Rank 0 prints the time at which the last rank finished, the mean
 * of all finishing times, and the number of wrong payloads. */
#pragma once

#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Globals on purpose: each rank needs its own copy. */
static int rank, size, rounds, bytes, wrong;
static uint64_t seed;

static inline uint64_t mix(uint64_t a, uint64_t b)
{
  uint64_t x = (a + 1) * 0x9e3779b97f4a7c15u + (b + 1) * 0xd1b54a32d192ed03u + seed;
  x = (x ^ (x >> 31)) * 0xbf58476d1ce4e5b9u;
  return x ^ (x >> 29);
}

static inline void stamp(char *buf, int from, int round)
{
  uint64_t value = mix(from, round);
  memcpy(buf, &value, sizeof value);
}

static inline void verify(const char *buf, int from, int round)
{
  uint64_t value = mix(from, round);
  wrong += memcmp(buf, &value, sizeof value) != 0;
}

/* Sluice spares buffers that hold zeros. With FILLED, there are none. */
static inline char *blocks(int count)
{
#ifdef FILLED
  return memset(malloc((size_t)count * bytes), 1, (size_t)count * bytes);
#else
  return calloc(count, bytes);
#endif
}

static inline char *block(char *base, int index) { return base + (size_t)index * bytes; }

/* Folds {last, sum, wrong} to rank 0 over a binomial tree, so that the algorithm under test plays no part. */
static inline void report(double elapsed)
{
  double mine[3] = {elapsed, elapsed, wrong}, theirs[3];
  int bit = 1;
  usleep(100000000); /* stay off the network until every rank is done */
  for (; bit < size && !(rank & bit); bit *= 2) {
    if (rank + bit >= size)
      continue;
    MPI_Recv(theirs, 3, MPI_DOUBLE, rank + bit, 32000, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    mine[0] = theirs[0] > mine[0] ? theirs[0] : mine[0];
    mine[1] += theirs[1];
    mine[2] += theirs[2];
  }
  if (rank != 0)
    MPI_Send(mine, 3, MPI_DOUBLE, rank - bit, 32000, MPI_COMM_WORLD);
  else
    printf("last=%.9e mean=%.9e wrong=%.0f\n", mine[0], mine[1] / size, mine[2]);
}

typedef struct {
  const char *name;
  void (*run)(void);
} Pattern;

#define PATTERN(function) \
  {                       \
#function, function   \
  }

static inline int run_pattern(const Pattern *patterns, size_t count, int argc, char **argv)
{
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (size_t i = 0; argc >= 4 && i < count; i++) {
    if (strcmp(argv[1], patterns[i].name) != 0)
      continue;
    rounds = atoi(argv[2]);
    bytes = atoi(argv[3]) < 8 ? 8 : atoi(argv[3]);
    seed = argc > 4 ? strtoull(argv[4], NULL, 10) : 0;
    double start = MPI_Wtime();
    patterns[i].run();
    report(MPI_Wtime() - start);
    return MPI_Finalize();
  }
  if (rank == 0)
    fprintf(stderr, "usage: %s PATTERN ROUNDS BYTES [SEED]\n", argv[0]);
  MPI_Finalize();
  return 2;
}

#define RUN_PATTERNS(...)                                                         \
  int main(int argc, char **argv)                                                 \
  {                                                                               \
    const Pattern patterns[] = {__VA_ARGS__};                                     \
    return run_pattern(patterns, sizeof patterns / sizeof *patterns, argc, argv); \
  }
