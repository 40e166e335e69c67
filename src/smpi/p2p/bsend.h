/* Accounts for the buffer that the user attaches for MPI_Bsend. Payloads are kept elsewhere. As in real libraries,
 * a message small enough to be detached anyway leaves the buffer at once. */
#pragma once

#include "smpi/core/rank.h"

/* Fails when the current rank's buffer has no room for such a message. */
int bsend_check(int64_t bytes);

void bsend_occupy(Rank *rank, int64_t bytes);
void bsend_release(Rank *rank, int64_t bytes);
