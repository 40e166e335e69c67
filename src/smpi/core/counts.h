/* The user's arrays of counts and displacements, which are ints in some calls and 64-bit in others. */
#pragma once

#include <limits.h>
#include <mpi_types.h>
#include <stdbool.h>

typedef struct {
  const void *items;
  bool wide;
} Counts;

#define COUNTS(array) ((Counts){(array), sizeof *(array) == sizeof(MPI_Count)})

static inline MPI_Count counts_at(Counts counts, MPI_Count index)
{
  return counts.wide ? ((const MPI_Count *)counts.items)[index] : ((const int *)counts.items)[index];
}

/* A result for a call that gives it as an int. */
static inline int count_as_int(MPI_Count count) { return count > INT_MAX ? MPI_UNDEFINED : (int)count; }
