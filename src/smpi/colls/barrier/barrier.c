#include "smpi/colls/registry.h"

static void dissemination(Coll *c)
{
  for (int distance = 1; distance < c->size; distance *= 2)
    coll_sendrecv(c, buffer_empty(), coll_rank_after(c, c->rank, distance), buffer_empty(),
                  coll_rank_after(c, c->rank, -distance));
}

const Algorithm barrier_algorithms[] = {
    {"ompi_bruck", dissemination, .description = "Dissemination: log P rounds at doubling distances"},
    {0},
};
