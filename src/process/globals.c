#include "process/globals.h"

#include "base/diag.h"
#include "base/pool.h"
#include "base/vector.h"
#include "process/bulk.h"
#include "process/console.h"
#include "process/facet.h"
#include "process/pieces.h"
#include "process/written.h"

#include <errno.h>
#include <unistd.h>

/* A stretch of variables. A saved copy keeps the alignment of the original, so that it can be computed on.
 * For a bulk, the copy holds only the address of the process's area, and `pieces` only says where it lies. */
typedef struct {
  Pieces pieces;
  size_t offset;
  Bulk *bulk;
} Range;

enum { ALIGNMENT = 16, MAPPINGS_FOR_BULKS = 40000, MAPPINGS_FOR_AREA = 2 };
/* To ask the kernel what has been written takes as long as to compare this much. It starts to watch after so many
 * swaps, and anew at each fourfold count: by then libraries have written their pages and left them as they were. */
enum { LEAST_BYTES_WATCHED = 48 << 10, SWAPS_BEFORE_WATCHING = 64 };

Globals *globals_in_place;
struct GlobalsSpan globals_spans[2];

static VECTOR(Range) ranges; /* by address */
static size_t copy_bytes;
static bool any_watched;
static char *initial;
static size_t mappings_left = MAPPINGS_FOR_BULKS, mappings_for_bulk; /* the latter is 0 until there is a plan */

static uintptr_t range_end(size_t index)
{
  return (uintptr_t)ranges.items[index].pieces.start + ranges.items[index].pieces.bytes;
}

/* The first range that ends after the address. */
static size_t range_after(uintptr_t address)
{
  size_t low = 0, high = ranges.count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (range_end(middle) <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* Splits the ranges at their widest gap, which is where the heap and the stacks lie. */
static void find_spans(void)
{
  size_t split = 0;
  uintptr_t widest = 0;
  for (size_t i = 1; i < ranges.count; i++) {
    uintptr_t gap = (uintptr_t)ranges.items[i].pieces.start - range_end(i - 1);
    if (gap > widest) {
      widest = gap;
      split = i;
    }
  }
  if (split)
    globals_spans[0] = (struct GlobalsSpan){(uintptr_t)ranges.items[0].pieces.start, range_end(split - 1)};
  globals_spans[1] = (struct GlobalsSpan){(uintptr_t)ranges.items[split].pieces.start, range_end(ranges.count - 1)};
}

static void offer_mappings(Bulk *bulk)
{
  if (mappings_for_bulk && mappings_for_bulk <= mappings_left) {
    mappings_left -= mappings_for_bulk;
    bulk_allow_moving(bulk);
  }
}

static char **area_in(char *copy, const Range *range) { return (char **)(void *)(copy + range->offset); }

static void add_range(char *start, size_t bytes, bool from_file)
{
  Range range = {.pieces = {.start = start, .bytes = bytes},
                 .bulk = bytes > PIECES_MOST_BYTES ? bulk_create(start, bytes, from_file) : NULL};
  range.offset = copy_bytes + ((range.bulk ? 0 : (uintptr_t)start) - copy_bytes) % ALIGNMENT;
  copy_bytes = range.offset + (range.bulk ? sizeof(char *) : bytes);
  initial = xrealloc(initial, copy_bytes, 1);
  if (range.bulk) {
    *area_in(initial, &range) = NULL;
    offer_mappings(range.bulk);
    any_watched = true;
  } else {
    copy_unchecked(initial + range.offset, start, bytes);
    range.pieces = pieces_create(start, bytes);
  }
  size_t index = range_after((uintptr_t)start);
  VECTOR_PUSH(ranges, range);
  memmove(&ranges.items[index + 1], &ranges.items[index], (ranges.count - 1 - index) * sizeof range);
  ranges.items[index] = range;
  find_spans();
}

/* The kernel moves a single mapping only, and the file's part is one of its own. */
void globals_add(char *start, size_t bytes, size_t file_bytes)
{
  size_t first = file_bytes + -((uintptr_t)start + file_bytes) % (size_t)getpagesize();
  if (bytes <= PIECES_MOST_BYTES || first == 0 || first >= bytes) {
    add_range(start, bytes, first > 0);
  } else {
    add_range(start, first, true);
    add_range(start + first, bytes - first, false);
  }
}

void globals_keep(const void *variable, size_t bytes)
{
  size_t index = range_after((uintptr_t)variable);
  if (index == ranges.count || (uintptr_t)variable < (uintptr_t)ranges.items[index].pieces.start)
    return;
  const Range *range = &ranges.items[index];
  if (range->bulk)
    bulk_keep(range->bulk, variable, bytes);
  else
    memcpy(initial + range->offset + ((const char *)variable - range->pieces.start), variable, bytes);
}

static int largest_first(const void *a, const void *b)
{
  size_t left = ((const Range *)a)->pieces.bytes, right = ((const Range *)b)->pieces.bytes;
  return (left < right) - (left > right);
}

void globals_plan(int process_count)
{
  mappings_for_bulk = (size_t)process_count * MAPPINGS_FOR_AREA;
  if (!ranges.count)
    return;
  Range *sorted = xmemdup(ranges.items, ranges.count * sizeof *sorted);
  qsort(sorted, ranges.count, sizeof *sorted, largest_first);
  for (size_t i = 0; i < ranges.count && sorted[i].bulk; i++)
    offer_mappings(sorted[i].bulk);
  free(sorted);
}

void globals_adopt(Globals *globals)
{
  globals->facets = globals_in_place ? globals_in_place->facets : NULL;
  globals_in_place = globals;
}

/* Brings a copy to its full length, with initial values. */
static __attribute__((noinline)) void extend(Globals *globals)
{
  char *copy = pool_take(copy_bytes);
  size_t had = globals->saved_bytes;
  if (globals->saved) {
    memcpy(copy, globals->saved, had);
    pool_give(globals->saved, had);
  }
  memcpy(copy + had, initial + had, copy_bytes - had);
  VECTOR_FOR_EACH (range, ranges)
    if (range->bulk && range->offset >= had)
      *area_in(copy, range) = bulk_take_area(range->bulk);
  globals->saved = copy;
  globals->saved_bytes = (uint32_t)copy_bytes;
}

static inline char *whole_copy(Globals *globals)
{
  if (UNLIKELY(globals->saved_bytes != copy_bytes))
    extend(globals);
  return globals->saved;
}

static __attribute__((noinline)) void find_written(void)
{
  if (!written_begin())
    return;
  any_watched = false;
  VECTOR_FOR_EACH (range, ranges) {
    if (range->bulk)
      bulk_find_written(range->bulk);
    else
      pieces_find_written(&range->pieces);
    any_watched |= range->bulk ? bulk_is_watched(range->bulk) : range->pieces.watched != 0;
  }
  written_end();
}

/* Finds what the process in place is the first to have changed. */
static void find_changes(void)
{
  if (UNLIKELY(any_watched))
    find_written();
  VECTOR_FOR_EACH (range, ranges)
    if (UNLIKELY(range->pieces.pristine))
      pieces_find_changed(&range->pieces, initial + range->offset);
}

static COLD void watch_pristine_pieces(void)
{
  size_t bytes = 0;
  VECTOR_FOR_EACH (range, ranges)
    bytes += range->bulk ? 0 : pieces_compared_bytes(&range->pieces);
  if (!any_watched && bytes < LEAST_BYTES_WATCHED)
    return;
  any_watched = true;
  VECTOR_FOR_EACH (range, ranges)
    if (!range->bulk)
      pieces_watch(&range->pieces);
}

static void swap_out(Globals *leaving)
{
  static uint64_t swaps, next_watch = SWAPS_BEFORE_WATCHING;
  leaving->saved_errno = errno;
  console_collect();
  if (leaving->facets)
    facets_leave(leaving);
  find_changes();
  if (UNLIKELY(++swaps == next_watch)) {
    watch_pristine_pieces();
    next_watch *= 4;
  }
  char *copy = whole_copy(leaving);
  VECTOR_FOR_EACH (range, ranges) {
    if (UNLIKELY(range->bulk))
      bulk_save(range->bulk, *area_in(copy, range));
    else
      pieces_copy(&range->pieces, copy + range->offset, range->pieces.start);
  }
}

void globals_swap_in(Globals *globals)
{
  if (globals_in_place)
    swap_out(globals_in_place);
  char *copy = whole_copy(globals);
  VECTOR_FOR_EACH (range, ranges) {
    if (UNLIKELY(range->bulk))
      bulk_restore(range->bulk, *area_in(copy, range));
    else
      pieces_copy(&range->pieces, range->pieces.start, copy + range->offset);
  }
  globals_in_place = globals;
  if (globals->facets)
    facets_enter(globals);
  errno = globals->saved_errno;
}

void globals_destroy(Globals *globals)
{
  if (globals_in_place == globals) {
    globals_in_place = NULL;
    find_changes();
  }
  if (!globals->saved)
    return;
  VECTOR_FOR_EACH (range, ranges)
    if (range->bulk && range->offset < globals->saved_bytes)
      bulk_give_area(range->bulk, *area_in(globals->saved, range));
  pool_give(globals->saved, globals->saved_bytes);
  globals->saved = NULL;
  globals->saved_bytes = 0;
}

char *globals_locate_slowly(const Globals *owner, const void *address, size_t *bytes)
{
  uintptr_t at = (uintptr_t)address;
  size_t index = range_after(at);
  if (index == ranges.count)
    return (char *)address;
  Range *range = &ranges.items[index];
  if (at < (uintptr_t)range->pieces.start) {
    *bytes = LESSER(*bytes, (uintptr_t)range->pieces.start - at);
    return (char *)address;
  }
  *bytes = LESSER(*bytes, range_end(index) - at);
  size_t from = at - (uintptr_t)range->pieces.start;
  if (range->bulk) { /* the caller may write there */
    bulk_expect_change(range->bulk, from, *bytes);
    return *area_in(owner->saved, range) + from;
  }
  pieces_expect_change(&range->pieces, from, *bytes);
  return owner->saved + range->offset + from;
}
