#include "base/pool.h"

enum { SLAB_BYTES = 1 << 20 };

void *pool_free_lists[POOL_CLASSES];

static size_t class_bytes(size_t size_class)
{
  if (size_class < POOL_FINE_CLASSES)
    return (size_class + 1) * POOL_GRAIN;
  size_t coarse = size_class - POOL_FINE_CLASSES;
  return (5 + coarse % 4) << (POOL_FINE_BITS - 2 + coarse / 4);
}

void *pool_carve(size_t size_class)
{
  static char *slab;
  static size_t left;
  size_t bytes = class_bytes(size_class);
  if (left < bytes) {
    slab = xmalloc(SLAB_BYTES);
    left = SLAB_BYTES;
  }
  left -= bytes;
  slab += bytes;
  return slab - bytes;
}
