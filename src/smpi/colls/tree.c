#include "smpi/colls/tree.h"

#include "base/compiler.h"

Tree tree_binomial(int place, int size)
{
  int reach = place ? place & -place : size;
  Tree tree = {.parent = place ? place - reach : -1, .end = LESSER(place + reach, size)};
  for (int step = 1; place + step < tree.end; step *= 2)
    tree.children[tree.child_count++] = place + step;
  return tree;
}
