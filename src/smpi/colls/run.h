/* Runs an algorithm for a call: at once, or on a helper actor behind a request. */
#pragma once

#include "smpi/colls/coll.h"
#include "smpi/colls/launch.h"

typedef struct Algorithm Algorithm;

/* A call with empty buffers. */
Coll coll_begin(Collective collective, Comm *comm, int root);

/* Has `memory` freed with the call's scratch. */
void coll_own(Coll *c, void *memory);
void coll_free_scratch(Coll *c);

/* Runs the algorithm on the current actor, and frees its scratch. Returns its outcome. */
int coll_run(Coll *c, const Algorithm *algorithm);

/* Uses up the Coll. Every rank of the communicator must launch the same calls in the same order. */
int coll_launch(Coll *c, Launch launch);
int coll_launch_algorithm(Coll *c, const Algorithm *algorithm, Launch launch);
