#include "trace/path.h"

#include "base/pool.h"

#include <math.h>
#include <string.h>

typedef struct {
  PathEntry *items;
  uint32_t count, capacity;
} Entries;

struct PathNode {
  PathNode *parent;
  uintptr_t children_xor; /* so the address of the child, when there is one */
  uint32_t holds, children;
  Entries entries;
};

static void free_entries(Entries entries)
{
  if (entries.items)
    pool_give(entries.items, entries.capacity * sizeof *entries.items);
}

/* The candidate is chosen by Boyer and Moore's majority vote, with seconds for votes. */
static void add_entry(Entries *entries, PathEntry added)
{
  for (PathEntry *entry = entries->items; entry && entry < entries->items + entries->count; entry++) {
    if (entry->key != added.key)
      continue;
    entry->seconds += added.seconds;
    entry->lead += entry->rank == added.rank ? added.lead : -added.lead;
    if (entry->lead < 0)
      entry->rank = added.rank;
    entry->lead = fabs(entry->lead);
    return;
  }
  if (!entries->items || entries->count == entries->capacity) {
    Entries old = *entries;
    entries->capacity = 2 * old.capacity + 2;
    entries->items = pool_take(entries->capacity * sizeof added);
    if (old.items)
      memcpy(entries->items, old.items, old.count * sizeof added);
    free_entries(old);
  }
  entries->items[entries->count++] = added;
}

static void add_entries(Entries *entries, Entries added)
{
  for (uint32_t i = 0; i < added.count; i++)
    add_entry(entries, added.items[i]);
}

static void merge_into_child(PathNode *node)
{
  PathNode *child = (PathNode *)node->children_xor;
  if (node->entries.count > child->entries.count) {
    Entries larger = node->entries;
    node->entries = child->entries;
    child->entries = larger;
  }
  add_entries(&child->entries, node->entries);
  child->parent = node->parent;
  if (node->parent)
    node->parent->children_xor ^= (uintptr_t)node ^ (uintptr_t)child;
}

static void tidy(PathNode *node)
{
  while (node && !node->holds && node->children < 2) {
    PathNode *bereft = node->children ? NULL : node->parent;
    if (node->children)
      merge_into_child(node);
    if (bereft) {
      bereft->children--;
      bereft->children_xor ^= (uintptr_t)node;
    }
    free_entries(node->entries);
    pool_give(node, sizeof *node);
    node = bereft;
  }
}

PathNode *path_retain(PathNode *path)
{
  if (path)
    path->holds++;
  return path;
}

void path_release(PathNode *path)
{
  if (path)
    path->holds--;
  tidy(path);
}

PathNode *path_extend(PathNode *path, uint32_t key, int rank, double seconds)
{
  if (!(seconds > 0))
    return path;
  PathNode *tip = path;
  if (!path || path->holds > 1 || path->children) {
    tip = pool_take(sizeof *tip);
    *tip = (PathNode){.parent = path, .holds = 1};
    if (path) {
      path->holds--;
      path->children++;
      path->children_xor ^= (uintptr_t)tip;
    }
  }
  add_entry(&tip->entries, (PathEntry){key, rank, seconds, seconds});
  return tip;
}

PathEntry *path_sum(const PathNode *path, uint32_t *count)
{
  Entries sum = {0};
  for (; path; path = path->parent)
    add_entries(&sum, path->entries);
  *count = sum.count;
  PathEntry *items = sum.items ? xmemdup(sum.items, sum.count * sizeof *items) : NULL;
  free_entries(sum);
  return items;
}
