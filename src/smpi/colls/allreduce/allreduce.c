#include "smpi/colls/registry.h"

/* Beyond a power of two, the first ranks pair up, and the even one of each pair sits out. */
static void recursive_doubling(Coll *c)
{
  int players = power_of_two_within(c->size), pairs = c->size - players;
  bool paired = c->rank < 2 * pairs;
  if (paired && c->rank % 2 == 0) {
    coll_send(c, c->send, c->rank + 1);
    coll_recv(c, c->recv, c->rank + 1);
    return;
  }
  Buffer mine = c->recv, theirs = coll_scratch(c, c->recv);
  coll_copy(c, mine, c->send);
  if (paired) {
    coll_recv(c, theirs, c->rank - 1);
    coll_reduce(c, theirs, mine);
  }
  for (int bit = 1, player = paired ? c->rank / 2 : c->rank - pairs; bit < players; bit *= 2) {
    int other = player ^ bit, peer = other < pairs ? 2 * other + 1 : other + pairs;
    coll_sendrecv(c, mine, peer, theirs, peer);
    if (peer > c->rank) {
      Buffer lower = mine;
      mine = theirs;
      theirs = lower;
    }
    coll_reduce(c, theirs, mine);
  }
  coll_copy(c, c->recv, mine);
  if (paired)
    coll_send(c, c->recv, c->rank - 1);
}

static void reduce_then_bcast_part(Coll *c, Buffer send, Buffer recv)
{
  coll_call(c, COLLECTIVE_reduce, send, recv, send.bytes, 0);
  coll_call(c, COLLECTIVE_bcast, buffer_empty(), recv, recv.bytes, 0);
}

static void reduce_then_bcast(Coll *c) { reduce_then_bcast_part(c, c->send, c->recv); }

static Buffer ring_block(const Coll *c, Buffer vector, int64_t block_bytes, int behind)
{
  return buffer_window(vector, coll_rank_after(c, c->rank, -behind) * block_bytes, block_bytes);
}

static void ring(Coll *c)
{
  int next = coll_rank_after(c, c->rank, 1), previous = coll_rank_after(c, c->rank, -1);
  int64_t block = buffer_count(c->send) / c->size * c->send.type->size;
  coll_copy(c, ring_block(c, c->recv, block, 1), ring_block(c, c->send, block, 1));
  for (int step = 1; step < c->size; step++) {
    Buffer incoming = ring_block(c, c->recv, block, step + 1);
    coll_sendrecv(c, ring_block(c, c->recv, block, step), next, incoming, previous);
    coll_reduce(c, ring_block(c, c->send, block, step + 1), incoming);
  }
  for (int step = 1; step < c->size; step++)
    coll_sendrecv(c, ring_block(c, c->recv, block, step - 1), next, ring_block(c, c->recv, block, step), previous);
  reduce_then_bcast_part(c, buffer_after(c->send, c->size * block), buffer_after(c->recv, c->size * block));
}

const Algorithm allreduce_algorithms[] = {
    {"rdb", recursive_doubling, .description = "Recursive doubling"},
    {"lr", ring, "Reduce-scatter, then allgather, both round a ring; the remainder goes by redbcast",
     .needs = NEEDS_COMMUTATIVE | NEEDS_ELEMENT_FOR_EACH_RANK, .fallback = "redbcast"},
    {"redbcast", reduce_then_bcast, .description = "Reduce to rank 0, then bcast"},
    {0},
};
