#include "process/globals.h"

#include "base/pool.h"
#include "base/vector.h"
#include "process/images.h"

#include <errno.h>
#include <string.h>

/* A stretch of variables. A saved copy keeps the alignment of the original, so that it can be computed on. */
typedef struct {
  char *start;
  size_t bytes, offset;
} Range;

enum { ALIGNMENT = 16 };

Globals *globals_in_place;
struct GlobalsSpan globals_spans[2];

static VECTOR(Range) ranges; /* by address */
static size_t copy_bytes;
static char *initial;

static void add_range(char *start, size_t bytes)
{
  size_t offset = copy_bytes + ((uintptr_t)start - copy_bytes) % ALIGNMENT;
  VECTOR_PUSH(ranges, (Range){start, bytes, offset});
  copy_bytes = offset + bytes;
}

static int by_address(const void *a, const void *b)
{
  uintptr_t left = (uintptr_t)((const Range *)a)->start, right = (uintptr_t)((const Range *)b)->start;
  return (left > right) - (left < right);
}

static uintptr_t range_end(size_t index) { return (uintptr_t)ranges.items[index].start + ranges.items[index].bytes; }

/* Splits the ranges at their widest gap, which is where the heap and the stacks lie. */
static void find_spans(void)
{
  size_t split = 0;
  uintptr_t widest = 0;
  for (size_t i = 1; i < ranges.count; i++) {
    uintptr_t gap = (uintptr_t)ranges.items[i].start - range_end(i - 1);
    if (gap > widest) {
      widest = gap;
      split = i;
    }
  }
  if (split)
    globals_spans[0] = (struct GlobalsSpan){(uintptr_t)ranges.items[0].start, range_end(split - 1)};
  globals_spans[1] = (struct GlobalsSpan){(uintptr_t)ranges.items[split].start, range_end(ranges.count - 1)};
}

static void save(char *copy)
{
  VECTOR_FOR_EACH (range, ranges)
    memcpy(copy + range->offset, range->start, range->bytes);
}

void globals_snapshot(void)
{
  images_discover(add_range);
  if (ranges.count) {
    qsort(ranges.items, ranges.count, sizeof(Range), by_address);
    find_spans();
  }
  initial = xmalloc(copy_bytes);
  save(initial);
}

void globals_keep(const void *variable, size_t bytes)
{
  char *kept = globals_locate_slowly(&(Globals){.saved = initial}, variable, &bytes);
  memmove(kept, variable, bytes);
}

void globals_adopt(Globals *globals) { globals_in_place = globals; }

void globals_swap_in(Globals *globals)
{
  Globals *leaving = globals_in_place;
  if (leaving) {
    leaving->saved_errno = errno;
    if (!leaving->saved)
      leaving->saved = pool_take(copy_bytes);
    save(leaving->saved);
  }
  const char *copy = globals->saved ? globals->saved : initial;
  VECTOR_FOR_EACH (range, ranges)
    memcpy(range->start, copy + range->offset, range->bytes);
  errno = globals->saved_errno;
  globals_in_place = globals;
}

void globals_destroy(Globals *globals)
{
  if (globals_in_place == globals)
    globals_in_place = NULL;
  if (globals->saved)
    pool_give(globals->saved, copy_bytes);
  globals->saved = NULL;
}

char *globals_locate_slowly(const Globals *owner, const void *address, size_t *bytes)
{
  uintptr_t at = (uintptr_t)address;
  size_t low = 0, high = ranges.count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (range_end(middle) <= at)
      low = middle + 1;
    else
      high = middle;
  }
  if (low == ranges.count)
    return (char *)address;
  const Range *range = &ranges.items[low];
  if (at < (uintptr_t)range->start) {
    *bytes = LESSER(*bytes, (uintptr_t)range->start - at);
    return (char *)address;
  }
  *bytes = LESSER(*bytes, range_end(low) - at);
  return owner->saved + range->offset + (at - (uintptr_t)range->start);
}
