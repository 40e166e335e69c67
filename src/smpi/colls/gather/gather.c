#include "smpi/colls/registry.h"
#include "smpi/colls/tree.h"

static void linear(Coll *c)
{
  if (c->rank != c->root) {
    coll_send(c, c->send, c->root);
    return;
  }
  for (int rank = 0; rank < c->size; rank++) {
    if (rank == c->root)
      coll_copy(c, coll_recv_block(c, rank), c->send);
    else
      coll_recv(c, coll_recv_block(c, rank), rank);
  }
}

static void binomial(Coll *c)
{
  int place = coll_place(c);
  Tree tree = tree_binomial(place, c->size);
  Buffer blocks = c->send;
  if (place == 0 || tree.child_count) {
    blocks = c->rank == 0 && place == 0 ? c->recv : coll_scratch_bytes(c, (tree.end - place) * c->bytes);
    coll_copy(c, buffer_window(blocks, 0, c->bytes), c->send);
  }
  for (int i = 0; i < tree.child_count; i++) {
    int child = tree.children[i];
    coll_recv(c, buffer_window(blocks, (child - place) * c->bytes, (tree_child_end(&tree, i) - child) * c->bytes),
              coll_rank_at(c, child));
  }
  if (place != 0) {
    coll_send(c, blocks, coll_rank_at(c, tree.parent));
  } else if (c->root != 0) {
    int64_t wrap = (c->size - c->root) * c->bytes;
    coll_copy(c, buffer_after(c->recv, c->root * c->bytes), buffer_window(blocks, 0, wrap));
    coll_copy(c, c->recv, buffer_after(blocks, wrap));
  }
}

static void linear_sync(Coll *c)
{
  int64_t first_bytes = c->bytes > 92160 ? 32768 : 1024;
  if (c->rank != c->root) {
    coll_recv(c, buffer_empty(), c->root);
    coll_send(c, buffer_window(c->send, 0, first_bytes), c->root);
    coll_send(c, buffer_after(c->send, first_bytes), c->root);
    return;
  }
  for (int rank = 0; rank < c->size; rank++) {
    if (rank == c->root)
      continue;
    Buffer block = coll_recv_block(c, rank);
    Pending *first = coll_irecv(c, buffer_window(block, 0, first_bytes), rank);
    coll_send(c, buffer_empty(), rank);
    coll_irecv(c, buffer_after(block, first_bytes), rank);
    coll_wait(c, first);
  }
  coll_copy(c, coll_recv_block(c, c->root), c->send);
}

const Algorithm gather_algorithms[] = {
    {"ompi_binomial", binomial, .description = "In-order binomial tree"},
    {"ompi_basic_linear", linear, .description = "The root receives from each rank in turn"},
    {"ompi_linear_sync", linear_sync, .description = "The root gives each rank in turn the go-ahead"},
    {0},
};

const Algorithm gatherv_algorithms[] = {
    {"linear", linear, .description = "The root receives from each rank in turn"},
    {0},
};
