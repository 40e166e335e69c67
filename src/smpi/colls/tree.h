/* Shapes of tree over places 0 to size - 1, with place 0 at the top. They say nothing of how data moves. */
#pragma once

enum { TREE_MOST_CHILDREN = 32 };

typedef struct {
  int parent; /* -1 at the top */
  int child_count;
  int children[TREE_MOST_CHILDREN]; /* rising */
  int end;                          /* the subtree holds the places from its own up to this one */
} Tree;

/* Each subtree is a range of places, so a child's ends where the next child begins. */
Tree tree_binomial(int place, int size);

static inline int tree_child_end(const Tree *tree, int child)
{
  return child + 1 < tree->child_count ? tree->children[child + 1] : tree->end;
}
