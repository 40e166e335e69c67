/* The inclusive and the exclusive scan share their functions. */
#include "smpi/colls/patterns/rows.h"

static int rank_or_nobody(const Coll *c, int rank) { return rank >= 0 && rank < c->size ? rank : NOBODY; }

/* `total` covers the ranks of the subcube so far; the result, those of them up to this one. */
static void recursive_doubling(Coll *c)
{
  bool has_result = c->collective == COLLECTIVE_scan;
  Buffer total = coll_scratch(c, c->send), theirs = coll_scratch(c, c->send);
  coll_copy(c, total, c->send);
  if (has_result)
    coll_copy(c, c->recv, c->send);
  for (int bit = 1; bit < c->size; bit *= 2) {
    int peer = c->rank ^ bit;
    if (peer >= c->size)
      continue;
    coll_sendrecv(c, total, peer, theirs, peer);
    if (peer > c->rank) {
      Buffer lower = total;
      total = theirs;
      theirs = lower;
    } else if (has_result) {
      coll_reduce(c, theirs, c->recv);
    } else {
      coll_copy(c, c->recv, theirs);
      has_result = true;
    }
    coll_reduce(c, theirs, total);
  }
}

static void inclusive_chain(Coll *c)
{
  coll_copy(c, c->recv, c->send);
  if (c->rank) {
    Buffer before = coll_scratch(c, c->recv);
    coll_recv(c, before, c->rank - 1);
    coll_reduce(c, before, c->recv);
  }
  coll_send(c, c->recv, rank_or_nobody(c, c->rank + 1));
}

static void exclusive_chain(Coll *c)
{
  bool inner = c->rank > 0 && c->rank < c->size - 1;
  Buffer onward = inner ? coll_scratch(c, c->send) : c->send;
  coll_copy(c, onward, c->send);
  coll_recv(c, c->recv, rank_or_nobody(c, c->rank - 1));
  if (inner)
    coll_reduce(c, c->recv, onward);
  coll_send(c, onward, rank_or_nobody(c, c->rank + 1));
}

static void all_at_once(Coll *c)
{
  Buffer *operands = coll_array(c, c->rank + 1, sizeof *operands);
  for (int rank = 0; rank < c->rank; rank++)
    coll_irecv(c, operands[rank] = coll_scratch(c, c->send), rank);
  operands[c->rank] = c->send;
  for (int rank = c->rank + 1; rank < c->size; rank++)
    coll_isend(c, c->send, rank);
  coll_wait_all(c);
  int last = c->collective == COLLECTIVE_scan ? c->rank : c->rank - 1;
  if (last >= 0)
    coll_copy(c, c->recv, operands[last]);
  for (int rank = last - 1; rank >= 0; rank--)
    coll_reduce(c, operands[rank], c->recv);
}

/* Leaves in `before` the reduction over all the earlier hosts. */
static void scan_hosts(Coll *c, Team node, Team leaders, Buffer before)
{
  Buffer total = node.size > 1 ? coll_scratch(c, c->recv) : c->recv, through = coll_scratch(c, c->recv);
  coll_recv(c, total, node.size > 1 ? team_member(node, node.size - 1) : NOBODY);
  PHASE(c, scan, .run = recursive_doubling, .team = leaders, .send = total, .recv = through);
  coll_send(c, through, leaders.rank + 1 < leaders.size ? team_member(leaders, leaders.rank + 1) : NOBODY);
  coll_recv(c, before, leaders.rank ? team_member(leaders, leaders.rank - 1) : NOBODY);
}

static void two_level(Coll *c)
{
  Team node = coll_my_node(c);
  Buffer before = coll_scratch(c, c->recv);
  PHASE(c, scan, .run = recursive_doubling, .team = node, .send = c->send, .recv = c->recv);
  if (node.rank == 0)
    scan_hosts(c, node, coll_team_of_leaders(c), before);
  else if (node.rank == node.size - 1)
    coll_send(c, c->recv, team_member(node, 0));
  /* MPICH's leaders say in a message whether an earlier host exists. */
  PHASE(c, bcast, .team = node, .recv = buffer_of_bytes(coll_array(c, 1, sizeof(int)), sizeof(int)));
  if (coll_node_of(c, c->rank) > 0) {
    PHASE(c, bcast, .team = node, .recv = before);
    coll_reduce(c, before, c->recv);
  }
}

#define DOUBLING recursive_doubling, "Recursive doubling"
#define CHAIN "Each rank passes the reduction so far to the next"
#define COMMON_ROWS(chain)                                                         \
  MPICH_ROWS("recursive_doubling", DOUBLING), TUNED("linear", 1, chain, CHAIN),    \
      TUNED("recursive_doubling", 2, DOUBLING), LIBNBC("linear", 1, chain, CHAIN), \
      LIBNBC("recursive_doubling", 2, DOUBLING),                                   \
      NAMED("simgrid_default", all_at_once, "Each rank sends to all the later ones at once")

const Algorithm scan_algorithms[] = {
    COMMON_ROWS(inclusive_chain),
    MPICH_ROW("tsp_recursive_doubling", DOUBLING),
    MPICH_ROWS("smp", two_level, "Scans within hosts and among them", .needs = NEEDS_CONTIGUOUS_NODES),
    {0},
};

const Algorithm exscan_algorithms[] = {COMMON_ROWS(exclusive_chain), {0}};
