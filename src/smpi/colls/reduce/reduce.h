/* What the files of this folder share. */
#pragma once

#include "smpi/colls/coll.h"

/* Whose version of Rabenseifner's algorithm it is. */
enum { HALVING_OMPI = 1, HALVING_RABENSEIFNER, HALVING_MPICH, HALVING_SIMGRID };

/* Reduce-scatter by recursive halving, then a binomial gather. The operation must be commutative. */
void reduce_by_halving(Coll *c);
