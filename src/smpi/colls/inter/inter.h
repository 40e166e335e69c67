/* Collectives between the two groups of an intercommunicator. Coll.root is MPI_ROOT, MPI_PROC_NULL, or a remote rank.
 */
#pragma once

#include "smpi/colls/run.h"

/* Like coll_launch(). */
int inter_launch(Coll *c, Launch launch);
