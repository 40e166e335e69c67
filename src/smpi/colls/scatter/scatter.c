#include "smpi/colls/registry.h"
#include "smpi/colls/tree.h"

static void linear(Coll *c)
{
  if (c->rank != c->root) {
    coll_recv(c, c->recv, c->root);
    return;
  }
  for (int rank = 0; rank < c->size; rank++) {
    if (rank == c->root)
      coll_copy(c, c->recv, coll_send_block(c, rank));
    else
      coll_send(c, coll_send_block(c, rank), rank);
  }
}

static void binomial(Coll *c)
{
  int place = coll_place(c);
  Tree tree = tree_binomial(place, c->size);
  Buffer blocks = c->send;
  if (place != 0) {
    blocks = tree.child_count ? coll_scratch_bytes(c, (tree.end - place) * c->bytes) : c->recv;
    coll_recv(c, blocks, coll_rank_at(c, tree.parent));
  } else if (c->root != 0) {
    blocks = coll_scratch_bytes(c, c->send.bytes);
    coll_copy(c, blocks, buffer_after(c->send, c->root * c->bytes));
    coll_copy(c, buffer_after(blocks, (c->size - c->root) * c->bytes), buffer_window(c->send, 0, c->root * c->bytes));
  }
  for (int i = tree.child_count; i-- > 0;) {
    int child = tree.children[i];
    coll_send(c, buffer_window(blocks, (child - place) * c->bytes, (tree_child_end(&tree, i) - child) * c->bytes),
              coll_rank_at(c, child));
  }
  coll_copy(c, c->recv, place == 0 ? coll_send_block(c, c->root) : buffer_window(blocks, 0, c->bytes));
}

const Algorithm scatter_algorithms[] = {
    {"ompi_binomial", binomial, .description = "In-order binomial tree"},
    {"ompi_basic_linear", linear, .description = "The root sends to each rank in turn"},
    {0},
};

const Algorithm scatterv_algorithms[] = {
    {"linear", linear, .description = "The root sends to each rank in turn"},
    {0},
};
