/* A broadcast of your own: a pipeline along the leaders of the nodes, then a binomial tree within each node.
 *
 *   smpicc -shared -fPIC relay.c -o relay.so
 *   sluice verify relay.so
 *   smpirun --cfg=smpi/coll-library:relay.so ./program */
#include <smpi_coll.h>

/* Places count from the root. Each passes a segment on while it waits for the next. */
static void pipeline(Coll *c)
{
  int place = coll_place(c);
  int from = place > 0 ? coll_rank_at(c, place - 1) : NOBODY;
  int to = place + 1 < c->size ? coll_rank_at(c, place + 1) : NOBODY;
  for (int64_t offset = 0; offset < c->bytes; offset += c->segment_bytes) {
    Buffer segment = buffer_window(c->recv, offset, c->segment_bytes);
    coll_recv(c, segment, from);
    coll_isend(c, segment, to);
  }
}

/* The root's node goes first, so that its leader has the data. */
static void relay(Coll *c)
{
  int root_node = coll_node_of(c, c->root);
  PHASE(c, bcast, .algorithm = "binomial_tree", .team = coll_team_of_node(c, root_node),
        .root = coll_local_rank(c, c->root), .recv = c->recv);
  PHASE(c, bcast, .run = pipeline, .segment_bytes = c->segment_bytes, .team = coll_team_of_leaders(c),
        .root = root_node, .recv = c->recv);
  if (coll_node_of(c, c->rank) != root_node)
    PHASE(c, bcast, .algorithm = "binomial_tree", .team = coll_my_node(c), .recv = c->recv);
}

COLL_ALGORITHMS({COLLECTIVE_bcast, {.name = "relay", .run = relay, .segment_bytes = 32768}});
