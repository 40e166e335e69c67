#include "smpi/colls/allreduce/allreduce.h"
#include "smpi/colls/patterns/patterns.h"

/* The way down is another binomial tree, in which a parent lacks its child's highest bit. */
void allreduce_libnbc_binomial(Coll *c)
{
  binomial_reduce(c, coll_team_strided(c, 0, c->size, 1), c->send, c->recv, coll_scratch(c, c->recv));
  int highest = c->rank ? power_of_two_within(c->rank) : 0;
  coll_recv(c, c->recv, c->rank ? c->rank - highest : NOBODY);
  for (int bit = GREATER(1, 2 * highest); c->rank + bit < c->size; bit *= 2)
    coll_isend(c, c->recv, c->rank + bit);
}

static int64_t whole_elements(const Coll *c, int64_t bytes)
{
  return GREATER(1, bytes / c->recv.type->size) * c->recv.type->size;
}

void allreduce_kary_tree(Coll *c)
{
  int parent = c->rank ? (c->rank - 1) / c->radix : NOBODY;
  int64_t first = (int64_t)c->rank * c->radix + 1, end = LESSER(first + c->radix, c->size);
  int64_t segment = whole_elements(c, LESSER(c->segment_bytes, c->bytes));
  Buffer incoming = coll_scratch(c, buffer_window(c->recv, 0, first < end ? segment : 0));
  Pending **sends = coll_array(c, c->bytes / segment + 1, sizeof *sends);
  coll_copy(c, c->recv, c->send);
  for (int64_t at = 0; at < c->bytes; at += segment) {
    Buffer mine = buffer_window(c->recv, at, segment);
    for (int64_t child = first; child < end; child++) {
      coll_recv(c, incoming, child);
      coll_reduce(c, buffer_window(incoming, 0, mine.bytes), mine);
    }
    sends[at / segment] = coll_isend(c, mine, parent);
  }
  for (int64_t at = 0; at < c->bytes; at += segment) {
    coll_wait(c, sends[at / segment]);
    coll_recv(c, buffer_window(c->recv, at, segment), parent);
    for (int64_t child = first; child < end; child++)
      coll_isend(c, buffer_window(c->recv, at, segment), child);
  }
}

/* One of two in-order binary trees over the places 1 to P, where a place's level is its count of trailing zeros. The
 * second is the first shifted by one rank, so a rank that has children in one is a leaf of the other. */
typedef struct {
  int level, parent, parent_level, children[2];
  Buffer half, incoming[2];
} TreeNode;

static TreeNode tree_node(Coll *c, int shift, Buffer half, int64_t segment)
{
  int place = coll_rank_after(c, c->rank, shift) + 1, bit = place & -place;
  int parent = place & 2 * bit || place + bit > c->size ? place - bit : place + bit, right = bit / 2;
  while (place + right > c->size)
    right /= 2;
  TreeNode node = {.level = __builtin_ctz(place),
                   .parent = parent ? coll_rank_after(c, parent - 1, -shift) : NOBODY,
                   .parent_level = parent ? __builtin_ctz(parent) : 0,
                   .children = {bit > 1 ? coll_rank_after(c, c->rank, -bit / 2) : NOBODY,
                                right ? coll_rank_after(c, c->rank, right) : NOBODY},
                   .half = half};
  for (int child = 0; child < 2; child++)
    node.incoming[child] = coll_scratch(c, buffer_window(half, 0, node.children[child] == NOBODY ? 0 : segment));
  return node;
}

static Buffer nth_segment(Buffer half, int64_t nth, int64_t segment)
{
  return nth < 0 ? buffer_empty() : buffer_window(half, nth * segment, segment);
}

/* Segment s reaches level l in round s + l on its way up, and leaves it in round s + turn - l on its way down. */
static void post_round(Coll *c, const TreeNode *node, int64_t round, int turn, int64_t segment)
{
  Buffer up = nth_segment(node->half, round - node->parent_level, segment);
  Buffer down = nth_segment(node->half, round - turn + node->parent_level, segment);
  coll_isend(c, up, up.bytes ? node->parent : NOBODY);
  coll_irecv(c, down, down.bytes ? node->parent : NOBODY);
  up = nth_segment(node->half, round - node->level, segment);
  down = nth_segment(node->half, round - turn + node->level, segment);
  for (int child = 0; child < 2; child++) {
    coll_irecv(c, node->incoming[child], up.bytes ? node->children[child] : NOBODY);
    coll_isend(c, down, down.bytes ? node->children[child] : NOBODY);
  }
}

/* Sanders, Speck and Träff, "Two-tree algorithms for full bandwidth broadcast, reduction and scan" (2009). */
void allreduce_double_binary_tree(Coll *c)
{
  Partition halves = partition_of(c->recv, 2, CUT_EVENLY);
  int64_t longer = partition_offset(&halves, 1), segment = whole_elements(c, LESSER(c->segment_bytes, longer));
  int turn = 2 * __builtin_ctz(power_of_two_within(c->size)) + 1;
  TreeNode nodes[2];
  for (int tree = 0; tree < 2; tree++)
    nodes[tree] = tree_node(c, tree, partition_part(&halves, c->recv, tree), segment);
  coll_copy(c, c->recv, c->send);
  for (int64_t round = 1; round <= longer / segment + turn; round++) {
    for (int tree = 0; tree < 2; tree++)
      post_round(c, &nodes[tree], round, turn, segment);
    coll_wait_all(c);
    for (const TreeNode *node = nodes; node < nodes + 2; node++) {
      Buffer mine = nth_segment(node->half, round - node->level, segment);
      for (int child = 0; child < 2; child++)
        if (mine.bytes && node->children[child] != NOBODY)
          coll_reduce(c, buffer_window(node->incoming[child], 0, mine.bytes), mine);
    }
  }
}
