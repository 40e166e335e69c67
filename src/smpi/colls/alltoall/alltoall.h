/* The algorithms of forwarding.c, in which a block may pass through other ranks. They need blocks of one size. */
#pragma once

#include "smpi/colls/coll.h"

void alltoall_bruck(Coll *c);
void alltoall_bine(Coll *c);
void alltoall_recursive_doubling(Coll *c);
/* The variant is the number of dimensions. */
void alltoall_mesh(Coll *c);
void alltoall_whole_ring(Coll *c);
