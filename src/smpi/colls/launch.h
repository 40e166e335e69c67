/* Which of its three forms a collective was called in. */
#pragma once

#include <mpi_types.h>
#include <stdbool.h>

/* All zeros is the blocking form. */
typedef struct {
  MPI_Request *request;
  bool persistent;
} Launch;
