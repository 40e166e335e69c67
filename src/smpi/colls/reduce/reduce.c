#include "smpi/colls/registry.h"
#include "smpi/colls/tree.h"

/* Operands stay in rank order only when rank 0 is on top; it then passes the result to the root. */
static int top_rank(const Coll *c) { return c->op->commutative ? c->root : 0; }

static void deliver(Coll *c, Buffer result, Buffer destination)
{
  int top = top_rank(c);
  if (c->rank == top && c->rank == c->root)
    coll_copy(c, destination, result);
  else if (c->rank == top)
    coll_send(c, result, c->root);
  else if (c->rank == c->root)
    coll_recv(c, destination, top);
}

static void binomial(Coll *c)
{
  int top = top_rank(c);
  Tree tree = tree_binomial(coll_rank_after(c, c->rank, -top), c->size);
  Buffer partial = c->send, spare[2];
  for (int i = 0; i < tree.child_count; i++) {
    if (i < 2)
      spare[i] = coll_scratch(c, c->send);
    coll_recv(c, spare[i % 2], coll_rank_after(c, top, tree.children[i]));
    coll_reduce(c, partial, spare[i % 2]);
    partial = spare[i % 2];
  }
  if (tree.parent >= 0)
    coll_send(c, partial, coll_rank_after(c, top, tree.parent));
  deliver(c, partial, c->recv);
}

/* The line holds the ranks in order, but for the top one and rank 0, which have changed places. */
static int swapped(int rank, int top) { return rank == top ? 0 : rank == 0 ? top : rank; }

static void chain(Coll *c)
{
  int top = top_rank(c), place = swapped(c->rank, top);
  MPI_Count count = c->bytes / c->send.type->size;
  MPI_Count fragments = LESSER((c->bytes + c->segment_bytes - 1) / c->segment_bytes, count), length = count / fragments;
  Buffer spare = coll_scratch(c, buffer_elements(c->send, 0, length + count % fragments));
  Buffer result = top == c->root ? c->recv : place == 0 ? coll_scratch(c, c->send) : buffer_empty();
  for (MPI_Count i = 0; i < fragments; i++) {
    MPI_Count elements = i + 1 < fragments ? length : count - i * length;
    Buffer own = buffer_elements(c->send, i * length, elements), partial = own;
    if (place + 1 < c->size) {
      partial = place == 0 ? buffer_elements(result, i * length, elements) : buffer_elements(spare, 0, elements);
      coll_recv(c, partial, swapped(place + 1, top));
      coll_reduce(c, own, partial);
    }
    if (place > 0)
      coll_wait(c, coll_isend(c, partial, swapped(place - 1, top)));
  }
  deliver(c, c->size == 1 ? c->send : result, c->recv);
}

const Algorithm reduce_algorithms[] = {
    {"binomial", binomial, .description = "Binomial tree"},
    {"chain", chain, "Fragments flow along a line of ranks that ends at the root", .segment_bytes = 8192},
    {0},
};
