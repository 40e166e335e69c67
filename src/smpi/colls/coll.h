/* The interface that collective algorithms are written against.
 *
 * An algorithm is one straight-line function of a Coll. It never knows whether its call is blocking, nonblocking or
 * persistent, nor whose globals are in place: it touches data only through the functions here.
 *
 * MPI_IN_PLACE never reaches it. Where a rank's own block is already where it belongs, the two buffers are the same
 * and coll_copy() does nothing; any other input in place has been copied to scratch memory. */
#pragma once

#include "smpi/core/counts.h"
#include "smpi/op/op.h"
#include "smpi/p2p/transfer.h"

#define DECLARE_COLLECTIVE(name) COLLECTIVE_##name,
typedef enum { FOR_EACH_COLLECTIVE(DECLARE_COLLECTIVE) COLLECTIVE_COUNT } Collective;
#undef DECLARE_COLLECTIVE

/* A block for each rank: of the counts and displacements of a v or w form, or else all of one size. */
typedef struct {
  Counts counts, displacements;
  Datatype **types; /* of a w form, whose displacements are in bytes */
} BlockTable;

typedef struct Scratch Scratch;
typedef struct Pending Pending;

typedef struct {
  Collective collective;
  int rank, size, root;
  /* Whole buffers; empty where this rank has none. A bcast's data is in `recv`, on the root too. */
  Buffer send, recv;
  /* The vector of bcast, reduce, allreduce and the scans; one rank's block of the others; 0 for v and w forms. */
  int64_t bytes;
  BlockTable send_blocks, recv_blocks;
  Op *op;
  int64_t segment_bytes; /* the algorithm's parameter; 0 for no segments */
  uint16_t lane;         /* messages match only within a lane */

  /* Private. */
  Comm *comm;
  int64_t tag;
  bool input_in_place;
  List pending;
  Scratch *scratch;
  int error;
} Coll;

/* ---- Data ---- */

Buffer coll_send_block(const Coll *c, int rank);
Buffer coll_recv_block(const Coll *c, int rank);

/* Memory that lasts until the algorithm returns: for the same elements as `like`, or for plain bytes. */
Buffer coll_scratch(Coll *c, Buffer like);
Buffer coll_scratch_bytes(Coll *c, int64_t bytes);

void coll_copy(Coll *c, Buffer to, Buffer from);
/* inout = in (op) inout, so `in` must come from the lower ranks unless the operation is commutative. */
void coll_reduce(Coll *c, Buffer in, Buffer inout);

/* ---- Messages ---- */

void coll_send(Coll *c, Buffer buffer, int to);
void coll_recv(Coll *c, Buffer buffer, int from);
void coll_sendrecv(Coll *c, Buffer out, int to, Buffer in, int from);

Pending *coll_isend(Coll *c, Buffer buffer, int to);
Pending *coll_irecv(Coll *c, Buffer buffer, int from);
void coll_wait(Coll *c, Pending *pending);
/* Waits for everything that is pending. It also happens when the algorithm returns. */
void coll_wait_all(Coll *c);

typedef struct {
  int from; /* MPI_UNDEFINED when there is no message */
  int64_t bytes;
} Notice;

/* The oldest message in the lane that is not being received yet. It takes no time, unless it has to `wait`. */
Notice coll_probe(Coll *c, bool wait);
/* Lets the time pass that so many failed probes take. */
void coll_charge_probes(int64_t count);

/* ---- Composition ---- */

/* Runs the selected algorithm of a collective with one block size on the same ranks; `bytes` is as in Coll. */
void coll_call(Coll *c, Collective collective, Buffer send, Buffer recv, int64_t bytes, int root);

/* ---- Ranks in a circle ---- */

static inline int coll_rank_after(const Coll *c, int rank, int steps)
{
  int after = (rank + steps) % c->size;
  return after < 0 ? after + c->size : after;
}

/* Between ranks and places, which count from the root. */
static inline int coll_place(const Coll *c) { return coll_rank_after(c, c->rank, -c->root); }
static inline int coll_rank_at(const Coll *c, int place) { return coll_rank_after(c, c->root, place); }

static inline bool is_power_of_two(int number) { return (number & (number - 1)) == 0; }
static inline int power_of_two_within(int number) { return 1 << (31 - __builtin_clz((unsigned)number)); }
