/* Chains of cause and effect, kept as sums so that memory does not grow with the length of the run.
 *
 * Ranks and messages each hold the chain that led to them. Chains share their beginnings, and so form a tree; a node
 * that only one other leads on from is merged into it. NULL is the empty chain. */
#pragma once

#include <stdint.h>

/* The time that a chain has spent on one thing. */
typedef struct {
  uint32_t key;
  int rank;    /* a candidate for having spent most of it */
  double lead; /* that rank has spent at least this */
  double seconds;
} PathEntry;

typedef struct {
  PathEntry *items;
  uint32_t count, capacity;
} PathEntries;

typedef struct PathNode {
  struct PathNode *parent;
  uintptr_t children_xor; /* so the address of the child, when there is one */
  uint32_t holds, children;
  PathEntry first; /* most nodes are short-lived, and need no more */
  PathEntries entries;
} PathNode;

static inline PathNode *path_retain(PathNode *path)
{
  if (path)
    path->holds++;
  return path;
}

void path_tidy(PathNode *node);

static inline void path_release(PathNode *path)
{
  if (path && --path->holds == 0)
    path_tidy(path);
}

/* Uses up a hold on `path`, and returns one on the longer chain. */
PathNode *path_extend(PathNode *path, uint32_t key, int rank, double seconds);

/* The sums over the whole chain. The caller frees them. */
PathEntry *path_sum(const PathNode *path, uint32_t *count);
