#include "smpi/colls/registry.h"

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

#define DOUBLING                                                                        \
  {                                                                                     \
    "mpich_recursive_doubling", recursive_doubling, .description = "Recursive doubling" \
  }

const Algorithm scan_algorithms[] = {DOUBLING, {0}};
const Algorithm exscan_algorithms[] = {DOUBLING, {0}};
