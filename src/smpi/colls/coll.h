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
  int length;       /* 0 stands for the number of ranks */
} BlockTable;

/* Some of a call's ranks, in an order of their own: those listed, or else first, first + stride and so on. */
typedef struct {
  int size;
  int rank; /* of the caller within it, or NOBODY */
  int first, stride;
  const int *members;
} Team;

/* As a peer, it makes a send or a receive do nothing. */
enum { NOBODY = MPI_PROC_NULL };

/* As a segment size, it leaves a message in one piece. */
#define UNSEGMENTED ((int64_t)1 << 60)

typedef struct Algorithm Algorithm;
typedef struct Scratch Scratch;
typedef struct Pending Pending;

typedef struct Coll {
  Collective collective;
  int rank, size, root;
  /* Whole buffers; empty where this rank has none. A bcast's data is in `recv`, on the root too. */
  Buffer send, recv;
  /* The vector of bcast, reduce, allreduce and the scans; one rank's block of the others; 0 for v and w forms. */
  int64_t bytes;
  BlockTable send_blocks, recv_blocks;
  Op *op;
  /* The algorithm's parameters: those of its row, unless a setting or a rule gives others. */
  int64_t segment_bytes;
  int radix, variant;
  uint16_t lane;       /* messages match only within a lane */
  bool input_in_place; /* the program passed MPI_IN_PLACE, and `send` is a copy */

  /* Private. */
  int error;
  Comm *comm;
  Group *peers;
  const Algorithm *algorithm;
  const struct Coll *outer; /* of a phase */
  const Team *team;         /* within `outer`, unless it has the same ranks */
  int64_t tag;
  List pending;
  Scratch *scratch;
} Coll;

/* ---- Data ---- */

Buffer coll_send_block(const Coll *c, int rank);
Buffer coll_recv_block(const Coll *c, int rank);

/* Memory that lasts until the algorithm returns: for the same elements as `like`, or for plain bytes. */
Buffer coll_scratch(Coll *c, Buffer like);
Buffer coll_scratch_bytes(Coll *c, int64_t bytes);
/* The same for the algorithm's own bookkeeping, filled with zeros. */
void *coll_array(Coll *c, int64_t count, size_t item_bytes);

void coll_copy(Coll *c, Buffer to, Buffer from);
/* inout = in (op) inout, so `in` must come from the lower ranks unless the operation is commutative. */
void coll_reduce(Coll *c, Buffer in, Buffer inout);

/* ---- Messages ---- */

void coll_send(Coll *c, Buffer buffer, int to);
void coll_ssend(Coll *c, Buffer buffer, int to);
void coll_recv(Coll *c, Buffer buffer, int from);
void coll_sendrecv(Coll *c, Buffer out, int to, Buffer in, int from);

Pending *coll_isend(Coll *c, Buffer buffer, int to);
Pending *coll_issend(Coll *c, Buffer buffer, int to);
Pending *coll_irecv(Coll *c, Buffer buffer, int from);
/* NULL, which stands for a message to or from NOBODY, needs no waiting for. */
void coll_wait(Coll *c, Pending *pending);
/* Waits for some together, and sets them to NULL. */
void coll_wait_these(Coll *c, Pending **list, int count);
/* Waits for the first to complete, sets it to NULL and returns its index; -1 when all are NULL. */
int coll_wait_any(Coll *c, Pending **list, int count);
/* Waits for everything that is pending. It also happens when the algorithm returns. */
void coll_wait_all(Coll *c);

typedef struct {
  int from; /* MPI_UNDEFINED when there is no message */
  int64_t bytes;
} Notice;

/* The oldest message in the lane that is not being received yet. It takes no time, unless it has to `wait`.
 * An algorithm that probes has NEEDS_OWN_CALL. */
Notice coll_probe(Coll *c, bool wait);
/* Lets the time pass that so many failed probes take. */
void coll_charge_probes(int64_t count);

/* ---- Teams ---- */

static inline int team_member(Team team, int rank)
{
  return team.members ? team.members[rank] : team.first + rank * team.stride;
}

Team coll_team_strided(const Coll *c, int first, int size, int stride);
/* The list must outlive the team. */
Team coll_team_listed(const Coll *c, const int *members, int size);

/* The ranks of one host form a node. Nodes are numbered in the order of their leaders, which are their lowest ranks.
 * Inside a phase on a team, every rank counts as a node of its own. */
typedef struct {
  int count;
  int fewest, most; /* ranks on one node */
  bool contiguous;  /* each node's ranks follow one another */
} Nodes;

Nodes coll_nodes(const Coll *c);
int coll_node_of(const Coll *c, int rank);
/* The place of a rank among those of its node. */
int coll_local_rank(const Coll *c, int rank);
/* These are in rising order. */
Team coll_team_of_node(const Coll *c, int node);
Team coll_team_of_leaders(const Coll *c);

static inline Team coll_my_node(const Coll *c) { return coll_team_of_node(c, coll_node_of(c, c->rank)); }

/* ---- Composition ---- */

/* A collective within a collective. Whatever is left out has a default. */
typedef struct {
  Collective collective;
  /* What runs: the algorithm of this name or its fallback, or this function, or else the one that the run selects. */
  const char *algorithm;
  void (*run)(Coll *c);
  int64_t segment_bytes;
  int radix, variant;
  Team team;  /* all the ranks by default; it does nothing on a rank outside */
  bool local; /* of an intercommunicator: it runs within the caller's own group */
  int root;   /* within the team */
  Buffer send, recv;
  BlockTable send_blocks, recv_blocks;
} Phase;

/* Its `bytes` follows from the buffers. Those of a reduction must not overlap, unless they are the same. */
void coll_phase(Coll *c, const Phase *phase);

/* PHASE(c, bcast, .algorithm = "binomial_tree", .team = coll_my_node(c), .recv = c->recv) */
#define PHASE(c, name, ...) coll_phase(c, &(Phase){.collective = COLLECTIVE_##name, __VA_ARGS__})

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
