/* Fortran may pass a temporary copy in place of a buffer, and drops it as soon as the call returns: too early for a
 * nonblocking call. smpif90 links programs so that their calls of free() come here first, where that shows. */
#pragma once

#include "base/compiler.h"

#include <mpi_types.h>

/* The buffers that a call has gone on using. */
typedef struct {
  const char *call;
  MPI_Request request;    /* MPI_REQUEST_NULL for a call that has none */
  const void *buffers[3]; /* NULL for an empty one */
  double time;
} Loan;

/* That of the thread's latest call, if it has a name. */
extern __thread Loan latest_loan;

/* These are in the runtime. The first comes after the call; the second when one of the buffers is freed, and it ends
 * the run if the call still needs them. */
EXPORTED void sluice_loan_begin(Loan *loan);
EXPORTED void sluice_loan_recall(const Loan *loan, const void *site);
