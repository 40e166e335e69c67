/* Assertions for the MPI programs of the test suite. One that fails aborts the run, so a script need only check the
 * exit status and the output. */
#pragma once

#include <mpi.h>
#include <stdio.h>

static inline void expect_at(int holds, const char *condition, const char *file, int line)
{
  if (holds)
    return;
  printf("%s:%d: expected %s\n", file, line, condition);
  MPI_Abort(MPI_COMM_WORLD, 3);
  __builtin_unreachable();
}

#define EXPECT(condition) expect_at(!!(condition), #condition, __FILE__, __LINE__)

static inline int world_rank(void)
{
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

static inline int world_size(void)
{
  int size;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}
