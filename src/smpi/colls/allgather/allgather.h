/* The functions of allgather.c's rows that have files of their own. Those of the forms with equal and with counted
 * blocks are the same. */
#pragma once

#include "smpi/colls/patterns/partition.h"

/* logarithmic.c */

/* Every block end to end, so that a range of them is one message: in the receive buffer, if they lie so there. */
typedef struct {
  Buffer all;
  Partition blocks;
  bool staged;
} Gathering;

/* The rank's own block is put in place. */
Gathering gathering_begin(Coll *c);
void gathering_end(Coll *c, const Gathering *gathering);

enum { ROTATE_ONCE, ROTATE_AS_OPEN_MPI };
void allgather_bruck(Coll *c);
void allgather_recursive_doubling(Coll *c);
enum { DISTANCE_DOUBLING, DISTANCE_HALVING, DISTANCE_BINE };
void allgather_butterfly(Coll *c);

/* nodes.c: for equal blocks, and equal nodes of consecutive ranks */
void allgather_smp_simple(Coll *c);
void allgather_smp_ring(Coll *c);
void allgather_loose_rings(Coll *c);
void allgather_mvapich2_smp(Coll *c);
