#include "smpi/colls/bcast/bcast.h"

#include "smpi/colls/registry.h"
#include "smpi/colls/tree.h"

void bcast_relay(Coll *c, Buffer data, int64_t segment_bytes, int from, int to)
{
  int64_t segments = (data.bytes + segment_bytes - 1) / segment_bytes;
  Pending **incoming = xcalloc((size_t)segments, sizeof(Pending *));
  for (int64_t i = 0; from != NOBODY && i < segments; i++)
    incoming[i] = coll_irecv(c, buffer_window(data, i * segment_bytes, segment_bytes), from);
  for (int64_t i = 0; to != NOBODY && i < segments; i++) {
    if (incoming[i])
      coll_wait(c, incoming[i]);
    coll_isend(c, buffer_window(data, i * segment_bytes, segment_bytes), to);
  }
  coll_wait_all(c);
  free((void *)incoming);
}

static void binomial(Coll *c)
{
  Tree tree = tree_binomial(coll_place(c), c->size);
  if (tree.parent >= 0)
    coll_recv(c, c->recv, coll_rank_at(c, tree.parent));
  for (int i = tree.child_count; i-- > 0;)
    coll_send(c, c->recv, coll_rank_at(c, tree.children[i]));
}

/* The line runs from rank 0 whatever the root, which has the data and so drops what comes by. */
static void line_from_first(Coll *c, Buffer data)
{
  int from = c->rank - 1, to = c->rank + 1 < c->size ? c->rank + 1 : NOBODY;
  if (c->root != 0 && c->rank == c->root)
    coll_send(c, data, 0);
  if (c->root != 0 && c->rank == 0)
    coll_recv(c, data, c->root);
  if (c->root != 0 && c->rank == c->root && !data.type->hollow) {
    Buffer own = data;
    coll_copy(c, data = coll_scratch_bytes(c, own.bytes), own);
  }
  if (data.bytes > c->segment_bytes) {
    bcast_relay(c, data, c->segment_bytes, from, to);
    return;
  }
  if (from != NOBODY)
    coll_recv(c, data, from);
  if (to != NOBODY)
    coll_send(c, data, to);
}

/* A last, partial segment makes a journey of its own. */
static void pipelined_line(Coll *c)
{
  int64_t whole = c->bytes - c->bytes % c->segment_bytes;
  if (whole)
    line_from_first(c, buffer_window(c->recv, 0, whole));
  if (whole < c->bytes)
    line_from_first(c, buffer_after(c->recv, whole));
}

const Algorithm bcast_algorithms[] = {
    {"binomial_tree", binomial, .description = "Binomial tree, farthest child first"},
    {"NTSL", pipelined_line, "Pipeline along the ranks in order, from rank 0", .segment_bytes = 8192},
    {"arrival_pattern_aware_wait", bcast_arrival_aware, "Pipelines along those ranks that have arrived so far",
     .segment_bytes = 8192, .needs = NEEDS_OWN_CALL},
    {0},
};
