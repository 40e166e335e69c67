#include "smpi/colls/registry.h"

/* Blocks come from ever lower ranks, wrapping round. Those from above the rank are reduced apart from those below,
 * which keeps the operands in order. */
static void pairwise(Coll *c)
{
  Buffer incoming = coll_scratch(c, c->recv), upper = coll_scratch(c, c->recv);
  coll_copy(c, c->recv, coll_send_block(c, c->rank));
  for (int step = 1; step < c->size; step++) {
    int to = coll_rank_after(c, c->rank, step), from = coll_rank_after(c, c->rank, -step);
    coll_sendrecv(c, coll_send_block(c, to), to, from == c->size - 1 ? upper : incoming, from);
    if (from != c->size - 1)
      coll_reduce(c, incoming, from < c->rank ? c->recv : upper);
  }
  if (c->rank != c->size - 1) {
    coll_reduce(c, c->recv, upper);
    coll_copy(c, c->recv, upper);
  }
}

#define PAIRWISE                                                                                   \
  {                                                                                                \
    "mpich_pair", pairwise, .description = "In step i, send to rank + i and receive from rank - i" \
  }

const Algorithm reduce_scatter_algorithms[] = {PAIRWISE, {0}};
const Algorithm reduce_scatter_block_algorithms[] = {PAIRWISE, {0}};
