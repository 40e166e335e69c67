/* Shapes of tree, as one rank sees them. They say nothing of how data moves.
 *
 * A shape is laid over places 0 to size - 1, with place 0 at the top; a second step turns places into ranks. */
#pragma once

#include "smpi/colls/coll.h"

typedef struct {
  int parent; /* NOBODY at the top */
  int child_count;
  int *children; /* in scratch memory */
} Tree;

typedef enum {
  TREE_KNOMIAL = 1,     /* nearest child first; each subtree is a range of places */
  TREE_KNOMIAL_FALLING, /* the same, with the largest subtrees first */
  TREE_DOUBLING,        /* binomial; the first 2^i places are parents to the next 2^i */
  TREE_HEAP,            /* the children of a place are neighbours; radix 1 makes a line */
  TREE_STRIDED,         /* binary; the children of a place are the width of its level apart */
  TREE_CHAINS,          /* `radix` lines hang from the top */
  TREE_IN_ORDER,        /* binary; each subtree is a range of places */
  TREE_BINE,            /* binomial over negabinary numbers, on a power of two of places */
  TREE_SPARSE_LEAVES,   /* binary, below a top with one child; the odd places are its leaves */
} TreeShape;

Tree tree_of_places(Coll *c, TreeShape shape, int radix, int place, int size);

/* Over the call's ranks, where places count on from `top`; */
Tree tree_rotated(Coll *c, TreeShape shape, int radix, int top);
/* where `top` and rank 0 change places; */
Tree tree_swapped(Coll *c, TreeShape shape, int radix, int top);
/* where places count down from the last rank. */
Tree tree_mirrored(Coll *c, TreeShape shape, int radix);
/* Every other rank, in order, is a child of `top`. */
Tree tree_flat(Coll *c, int top);
/* A tree of the nodes' leaders under rank 0, and under each leader one of its node. */
Tree tree_two_level(Coll *c, TreeShape shape, int radix);
/* One of two binary trees under the root, in which each rank is a leaf of at least one. */
Tree tree_of_pair(Coll *c, int which);

void tree_reverse(Tree *tree);

/* Where the range of places ends that `place` heads in a k-nomial tree. */
int tree_knomial_end(int radix, int place, int size);
