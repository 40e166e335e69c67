/* Shared allocations, sampled loops and declared computation. */
#include "cases.h"

#include <math.h>
#include <smpi/smpi.h>
#include <stdlib.h>

#define GIB ((size_t)1 << 30)

/* Whether another rank's write shows. */
static int is_shared(volatile char *byte)
{
  int rank = world_rank();
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank < 2)
    *byte = (char)(rank + 1);
  MPI_Barrier(MPI_COMM_WORLD);
  int lost = rank < 2 && *byte != rank + 1;
  MPI_Allreduce(MPI_IN_PLACE, &lost, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
  return lost;
}

static void shared(void)
{
  char *first = SMPI_SHARED_MALLOC(16 * GIB), *second = SMPI_SHARED_MALLOC(16 * GIB);
  EXPECT(first && second && first != second && is_shared(first + 16 * GIB - 1));
  MPI_Allreduce(first, second, 1000, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  SMPI_SHARED_FREE(first);
  SMPI_SHARED_FREE(second);
}

static void partly_shared(void)
{
  size_t offsets[] = {100, GIB, GIB + 100, 2 * GIB};
  char *memory = SMPI_PARTIAL_SHARED_MALLOC(2 * GIB + 1, offsets, 2);
  EXPECT(memory && is_shared(memory + GIB / 2) && is_shared(memory + GIB + GIB / 2));
  EXPECT(!is_shared(memory + 99) && !is_shared(memory + GIB) && !is_shared(memory + 2 * GIB));
  SMPI_SHARED_FREE(memory);
}

static void automatic(void)
{
  char *large = malloc(1000000), *zeroed = calloc(1000, 1000), *small = malloc(999999);
  EXPECT(is_shared(large) && is_shared(zeroed) && !is_shared(small));
  free(realloc(large, 2000000)); // NOLINT(bugprone-suspicious-realloc-usage)
  free(zeroed);
  free(small);
}

/* The hosts do 50 Gflop/s, and the machine that simulates them is said to do 100. */
static void declared(void)
{
  double start = MPI_Wtime();
  smpi_execute_flops(50e9);
  smpi_execute(1);
  smpi_execute_benched(4);
  SMPI_SAMPLE_FLOPS(400e9) EXPECT(!"the statement is skipped");
  EXPECT(fabs(MPI_Wtime() - start - 15) < 1e-6);
}

static void work(int *runs)
{
  for (volatile int i = 0; i < 10000; i++) {
  }
  ++*runs;
}

static double time_of_loop(int turns, const char *tag, int *runs)
{
  double start = MPI_Wtime();
  SMPI_SAMPLE_LOCAL_TAG(int i = 0, i < turns, i++, 5, -1, tag) work(runs);
  return MPI_Wtime() - start;
}

static void sampled(void)
{
  int runs = 0, all_runs = 0;
  double hundred = time_of_loop(100, "a", &runs), thousand = time_of_loop(1000, "a", &runs);
  EXPECT(runs == 5 && hundred > 0 && fabs(thousand / hundred - 10) < 0.01);
  time_of_loop(3, "b", &runs);
  EXPECT(runs == 8);
  SMPI_SAMPLE_GLOBAL(int i = 0, i < 4, i++, 6, -1) work(&all_runs);
  MPI_Allreduce(MPI_IN_PLACE, &all_runs, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  EXPECT(all_runs == 6);
}

RUN_CASES(CASE(shared), CASE(partly_shared), CASE(automatic), CASE(declared), CASE(sampled))
