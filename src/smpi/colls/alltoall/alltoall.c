#include "smpi/colls/registry.h"

static void copy_own_block(Coll *c) { coll_copy(c, coll_recv_block(c, c->rank), coll_send_block(c, c->rank)); }

static void exchange(Coll *c, int to, int from)
{
  coll_sendrecv(c, coll_send_block(c, to), to, coll_recv_block(c, from), from);
}

static void ring(Coll *c)
{
  copy_own_block(c);
  for (int step = 1; step < c->size; step++)
    exchange(c, coll_rank_after(c, c->rank, step), coll_rank_after(c, c->rank, -step));
}

static void pair(Coll *c)
{
  copy_own_block(c);
  for (int step = 1; step < c->size; step++)
    exchange(c, c->rank ^ step, c->rank ^ step);
}

static void all_at_once(Coll *c)
{
  copy_own_block(c);
  for (int step = 1; step < c->size; step++) {
    int from = coll_rank_after(c, c->rank, step);
    coll_irecv(c, coll_recv_block(c, from), from);
  }
  for (int step = 1; step < c->size; step++) {
    int to = coll_rank_after(c, c->rank, -step);
    coll_isend(c, coll_send_block(c, to), to);
  }
}

#define RING                                                                             \
  {                                                                                      \
    "ring", ring, .description = "In step i, send to rank + i and receive from rank - i" \
  }

const Algorithm alltoall_algorithms[] = {
    RING,
    {"pair", pair, "In step i, exchange with rank XOR i", .needs = NEEDS_POWER_OF_TWO, .fallback = "ring"},
    {"basic_linear", all_at_once, .description = "Post every receive, then every send"},
    {0},
};

const Algorithm alltoallv_algorithms[] = {RING, {0}};
const Algorithm alltoallw_algorithms[] = {RING, {0}};
