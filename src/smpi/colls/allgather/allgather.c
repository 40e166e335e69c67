#include "smpi/colls/registry.h"

static void bruck(Coll *c)
{
  Buffer blocks = coll_scratch_bytes(c, c->recv.bytes);
  coll_copy(c, buffer_window(blocks, 0, c->bytes), c->send);
  for (int held = 1; held < c->size; held *= 2) {
    int64_t bytes = LESSER(held, c->size - held) * c->bytes;
    coll_sendrecv(c, buffer_window(blocks, 0, bytes), coll_rank_after(c, c->rank, -held),
                  buffer_window(blocks, held * c->bytes, bytes), coll_rank_after(c, c->rank, held));
  }
  int64_t wrap = (c->size - c->rank) * c->bytes;
  coll_copy(c, buffer_after(c->recv, c->rank * c->bytes), buffer_window(blocks, 0, wrap));
  coll_copy(c, c->recv, buffer_after(blocks, wrap));
}

static void ring(Coll *c)
{
  coll_copy(c, coll_recv_block(c, c->rank), c->send);
  for (int step = 0; step < c->size - 1; step++)
    coll_sendrecv(c, coll_recv_block(c, coll_rank_after(c, c->rank, -step)), coll_rank_after(c, c->rank, 1),
                  coll_recv_block(c, coll_rank_after(c, c->rank, -step - 1)), coll_rank_after(c, c->rank, -1));
}

const Algorithm allgather_algorithms[] = {
    {"bruck", bruck, .description = "Bruck's algorithm: log P rounds, each doubling what a rank holds"},
    {0},
};

const Algorithm allgatherv_algorithms[] = {
    {"mpich_ring", ring, .description = "Each block travels round a ring"},
    {0},
};
