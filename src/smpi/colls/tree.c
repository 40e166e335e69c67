#include "smpi/colls/tree.h"

enum { FIRST_CAPACITY = 16 };

/* Places beyond the last are left out. */
static void add_child(Coll *c, Tree *tree, int64_t child, int size)
{
  int count = tree->child_count;
  if (child >= size)
    return;
  if (count == 0 || (count >= FIRST_CAPACITY && is_power_of_two(count))) {
    int *children = coll_array(c, GREATER(2 * count, FIRST_CAPACITY), sizeof(int));
    tree->children = count ? memcpy(children, tree->children, (size_t)count * sizeof(int)) : children;
  }
  tree->children[tree->child_count++] = (int)child;
}

/* The power of the radix that the subtree spans. */
static int64_t knomial_span(int radix, int place, int size)
{
  if (radix == 2 && place)
    return place & -place;
  int64_t span = 1;
  while (span < size && place % (span * radix) == 0)
    span *= radix;
  return span;
}

int tree_knomial_end(int radix, int place, int size)
{
  int64_t end = place + knomial_span(GREATER(radix, 2), place, size);
  return (int)LESSER(end, size);
}

static Tree knomial(Coll *c, int radix, bool falling, int place, int size)
{
  int64_t span = knomial_span(radix, place, size);
  Tree tree = {.parent = (int)(place - place % (span * radix))};
  for (int64_t step = falling ? span / radix : 1; step >= 1 && step < span;
       step = falling ? step / radix : step * radix)
    for (int digit = 1; digit < radix && place + digit * step < size; digit++)
      add_child(c, &tree, place + digit * step, size);
  return tree;
}

static Tree doubling(Coll *c, int place, int size)
{
  int highest = place ? power_of_two_within(place) : 0;
  Tree tree = {.parent = place - highest};
  for (int64_t step = place ? 2 * (int64_t)highest : 1; step < size; step *= 2)
    add_child(c, &tree, place + step, size);
  return tree;
}

static Tree heap(Coll *c, int radix, int place, int size)
{
  Tree tree = {.parent = (place - 1) / radix};
  for (int i = 1; i <= radix && (int64_t)place * radix + i < size; i++)
    add_child(c, &tree, (int64_t)place * radix + i, size);
  return tree;
}

static Tree strided(Coll *c, int place, int size)
{
  int width = power_of_two_within(place + 1);
  Tree tree = {.parent = place + 1 - width < width / 2 ? place - width / 2 : place - width};
  add_child(c, &tree, (int64_t)place + width, size);
  add_child(c, &tree, place + 2 * (int64_t)width, size);
  return tree;
}

/* The first lines are one longer than the others. */
static Tree chains(Coll *c, int lines, int place, int size)
{
  Tree tree = {0};
  lines = LESSER(lines, GREATER(size - 1, 1));
  int length = (size - 1) / lines, longer = (size - 1) % lines, in_longer = longer * (length + 1);
  if (place == 0) {
    for (int line = 0; line < lines; line++)
      add_child(c, &tree, 1 + line * length + LESSER(line, longer), size);
    return tree;
  }
  int own_length = place <= in_longer ? length + 1 : length;
  int depth = (place <= in_longer ? place - 1 : place - 1 - in_longer) % own_length;
  tree.parent = depth ? place - 1 : 0;
  if (depth + 1 < own_length)
    add_child(c, &tree, place + 1, size);
  return tree;
}

/* The farther subtree takes half of a range. */
static Tree in_order(Coll *c, int place, int size)
{
  Tree tree = {0};
  int top = 0, end = size;
  while (top != place) {
    int farther = end - (end - top) / 2;
    tree.parent = top;
    end = place < farther ? farther : end;
    top = place < farther ? top + 1 : farther;
  }
  add_child(c, &tree, top + 1, end);
  if (end - top > 2)
    add_child(c, &tree, end - (end - top) / 2, end);
  return tree;
}

/* Neighbours differ in all of their last few digits in base -2 (De Sensi and others, "Bine Trees", SC 2025). */
static Tree bine(Coll *c, int place, int size)
{
  const unsigned odd_digits = 0xaaaaaaaa, all = (unsigned)size - 1;
  unsigned digits = (((unsigned)place + odd_digits) ^ odd_digits) & all;
  unsigned equal_run = (1U << __builtin_ctz((digits & 1 ? ~digits : digits) | (unsigned)size)) - 1;
  Tree tree = {.parent = (int)(((digits ^ equal_run ^ odd_digits) - odd_digits) & all)};
  for (unsigned flipped = place ? equal_run / 2 : all; flipped; flipped /= 2)
    add_child(c, &tree, ((digits ^ flipped ^ odd_digits) - odd_digits) & all, size);
  return tree;
}

/* The height of a place is its lowest set bit. */
static Tree sparse_leaves(Coll *c, int place, int size)
{
  Tree tree = {0};
  if (place == 0) {
    add_child(c, &tree, power_of_two_within(GREATER(size - 1, 1)), size);
    return tree;
  }
  int bit = place & -place, above = (place ^ bit) | 2 * bit, step = bit / 2;
  tree.parent = above < size ? above : place ^ bit;
  if (step)
    add_child(c, &tree, place - step, size);
  while (step && place + step >= size)
    step /= 2;
  if (step)
    add_child(c, &tree, place + step, size);
  return tree;
}

Tree tree_of_places(Coll *c, TreeShape shape, int radix, int place, int size)
{
  Tree tree = {0};
  switch (shape) {
  case TREE_KNOMIAL:
  case TREE_KNOMIAL_FALLING: tree = knomial(c, GREATER(radix, 2), shape == TREE_KNOMIAL_FALLING, place, size); break;
  case TREE_DOUBLING: tree = doubling(c, place, size); break;
  case TREE_HEAP: tree = heap(c, GREATER(radix, 1), place, size); break;
  case TREE_STRIDED: tree = strided(c, place, size); break;
  case TREE_CHAINS: tree = chains(c, GREATER(radix, 1), place, size); break;
  case TREE_IN_ORDER: tree = in_order(c, place, size); break;
  case TREE_BINE: tree = bine(c, place, size); break;
  case TREE_SPARSE_LEAVES: tree = sparse_leaves(c, place, size); break;
  }
  if (place == 0)
    tree.parent = NOBODY;
  return tree;
}

typedef int RankAt(const Coll *c, int argument, int place);

static inline Tree with_ranks(const Coll *c, Tree tree, RankAt *rank_at, int argument)
{
  if (tree.parent != NOBODY)
    tree.parent = rank_at(c, argument, tree.parent);
  for (int i = 0; i < tree.child_count; i++)
    tree.children[i] = rank_at(c, argument, tree.children[i]);
  return tree;
}

Tree tree_rotated(Coll *c, TreeShape shape, int radix, int top)
{
  Tree tree = tree_of_places(c, shape, radix, coll_rank_after(c, c->rank, -top), c->size);
  return with_ranks(c, tree, coll_rank_after, top);
}

static int swapped(const Coll *c, int top, int place)
{
  (void)c;
  return place == top ? 0 : place == 0 ? top : place;
}

Tree tree_swapped(Coll *c, TreeShape shape, int radix, int top)
{
  return with_ranks(c, tree_of_places(c, shape, radix, swapped(c, top, c->rank), c->size), swapped, top);
}

static int counted_down(const Coll *c, int top, int place) { return coll_rank_after(c, top, -place); }

Tree tree_mirrored(Coll *c, TreeShape shape, int radix)
{
  return with_ranks(c, tree_of_places(c, shape, radix, c->size - 1 - c->rank, c->size), counted_down, c->size - 1);
}

Tree tree_flat(Coll *c, int top)
{
  Tree tree = {.parent = c->rank == top ? NOBODY : top};
  for (int rank = 0; c->rank == top && rank < c->size; rank++)
    if (rank != top)
      add_child(c, &tree, rank, c->size);
  return tree;
}

Tree tree_two_level(Coll *c, TreeShape shape, int radix)
{
  Tree tree = {.parent = NOBODY};
  Team levels[] = {coll_team_of_leaders(c), coll_my_node(c)};
  for (const Team *team = levels; team < levels + LENGTH(levels); team++) {
    if (team->rank == NOBODY)
      continue;
    Tree level = tree_of_places(c, shape, radix, team->rank, team->size);
    if (level.parent != NOBODY)
      tree.parent = team_member(*team, level.parent);
    for (int i = 0; i < level.child_count; i++)
      add_child(c, &tree, team_member(*team, level.children[i]), c->size);
  }
  return tree;
}

/* Below the top, the places move on by `shift`. */
static int shifted(const Coll *c, int shift, int place)
{
  return coll_rank_at(c, place ? (place - 1 + shift) % (c->size - 1) + 1 : 0);
}

Tree tree_of_pair(Coll *c, int which)
{
  int place = coll_place(c);
  if (place && which)
    place = place == 1 ? c->size - 1 : place - 1;
  return with_ranks(c, tree_of_places(c, TREE_SPARSE_LEAVES, 2, place, c->size), shifted, which);
}

void tree_reverse(Tree *tree)
{
  for (int low = 0, high = tree->child_count - 1; low < high; low++, high--) {
    int child = tree->children[low];
    tree->children[low] = tree->children[high];
    tree->children[high] = child;
  }
}
