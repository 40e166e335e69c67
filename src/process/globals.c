#include "process/globals.h"

#include "base/diag.h"
#include "base/pool.h"
#include "base/vector.h"
#include "process/bulk.h"
#include "process/console.h"
#include "process/facet.h"
#include "process/unchecked.h"

#include <errno.h>

#if __has_include(<valgrind/valgrind.h>)
#include <valgrind/valgrind.h>
#else
#define RUNNING_ON_VALGRIND false
#endif

void __asan_init(void) __attribute__((weak));

/* A stretch of variables. A saved copy keeps the alignment of the original, so that it can be computed on.
 * For a bulk, the copy holds only the address of the process's area. */
typedef struct {
  char *start;
  size_t bytes, offset;
  Bulk *bulk;
  uint64_t pristine; /* a bit for each piece that has its initial values in every process, and need not be copied */
} Range;

enum { ALIGNMENT = 16, MAPPINGS_FOR_BULKS = 40000, MAPPINGS_FOR_AREA = 2 };
enum { PIECE_BYTES = BULK_LEAST_BYTES / 64 };

Globals *globals_in_place;
struct GlobalsSpan globals_spans[2];

static VECTOR(Range) ranges; /* by address */
static size_t copy_bytes;
static char *initial;
static size_t mappings_left = MAPPINGS_FOR_BULKS, mappings_for_bulk; /* the latter is 0 until there is a plan */

static uintptr_t range_end(size_t index) { return (uintptr_t)ranges.items[index].start + ranges.items[index].bytes; }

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

static void offer_mappings(Bulk *bulk)
{
  if (mappings_for_bulk && mappings_for_bulk <= mappings_left) {
    mappings_left -= mappings_for_bulk;
    bulk_prefer_moving(bulk);
  }
}

static char **area_in(char *copy, const Range *range) { return (char **)(void *)(copy + range->offset); }

/* Most of a library's data never changes. Checkers of memory would object to the comparisons that show it. */
static uint64_t all_pieces(size_t bytes)
{
  return bytes <= PIECE_BYTES || __asan_init || RUNNING_ON_VALGRIND ? 0
                                                                    : UINT64_MAX >> (63 - (bytes - 1) / PIECE_BYTES);
}

static size_t piece_bytes(const Range *range, size_t at) { return LESSER(PIECE_BYTES, range->bytes - at); }

static void find_changed_pieces(Range *range)
{
  for (uint64_t left = range->pristine; left; left &= left - 1) {
    size_t at = (size_t)__builtin_ctzll(left) * PIECE_BYTES;
    if (memcmp(range->start + at, initial + range->offset + at, piece_bytes(range, at)) != 0)
      range->pristine &= ~(left & -left);
  }
}

static __attribute__((noinline)) void copy_changed_pieces(const Range *range, char *to, const char *from)
{
  for (size_t at = 0; at < range->bytes; at += PIECE_BYTES)
    if (!(range->pristine >> at / PIECE_BYTES & 1))
      copy_unchecked(to + at, from + at, piece_bytes(range, at));
}

static inline void copy_range(const Range *range, char *to, const char *from)
{
  if (UNLIKELY(range->pristine))
    copy_changed_pieces(range, to, from);
  else
    copy_unchecked(to, from, range->bytes);
}

void globals_add(char *start, size_t bytes, size_t file_bytes)
{
  Range range = {start, bytes, .bulk = bytes >= BULK_LEAST_BYTES ? bulk_create(start, bytes, file_bytes) : NULL};
  range.offset = copy_bytes + ((range.bulk ? 0 : (uintptr_t)start) - copy_bytes) % ALIGNMENT;
  copy_bytes = range.offset + (range.bulk ? sizeof(char *) : bytes);
  initial = xrealloc(initial, copy_bytes, 1);
  if (range.bulk) {
    *area_in(initial, &range) = NULL;
    offer_mappings(range.bulk);
  } else {
    copy_unchecked(initial + range.offset, start, bytes);
    range.pristine = all_pieces(bytes);
  }
  size_t index = range_after((uintptr_t)start);
  VECTOR_PUSH(ranges, range);
  memmove(&ranges.items[index + 1], &ranges.items[index], (ranges.count - 1 - index) * sizeof range);
  ranges.items[index] = range;
  find_spans();
}

void globals_keep(const void *variable, size_t bytes)
{
  size_t index = range_after((uintptr_t)variable);
  if (index == ranges.count || (uintptr_t)variable < (uintptr_t)ranges.items[index].start)
    return;
  const Range *range = &ranges.items[index];
  if (range->bulk)
    bulk_keep(range->bulk, variable, bytes);
  else
    memcpy(initial + range->offset + ((const char *)variable - range->start), variable, bytes);
}

static int largest_first(const void *a, const void *b)
{
  size_t left = ((const Range *)a)->bytes, right = ((const Range *)b)->bytes;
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

static void swap_out(Globals *leaving)
{
  leaving->saved_errno = errno;
  console_collect();
  if (leaving->facets)
    facets_leave(leaving);
  char *copy = whole_copy(leaving);
  VECTOR_FOR_EACH (range, ranges) {
    if (UNLIKELY(range->bulk)) {
      bulk_save(range->bulk, *area_in(copy, range));
    } else {
      find_changed_pieces(range);
      copy_range(range, copy + range->offset, range->start);
    }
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
      copy_range(range, range->start, copy + range->offset);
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
    VECTOR_FOR_EACH (range, ranges)
      find_changed_pieces(range);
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
  if (at < (uintptr_t)range->start) {
    *bytes = LESSER(*bytes, (uintptr_t)range->start - at);
    return (char *)address;
  }
  *bytes = LESSER(*bytes, range_end(index) - at);
  size_t from = at - (uintptr_t)range->start;
  for (size_t piece = from / PIECE_BYTES; range->pristine && piece * PIECE_BYTES < from + *bytes; piece++)
    range->pristine &= ~((uint64_t)1 << piece); /* the caller may write there */
  char *copy = range->bulk ? *area_in(owner->saved, range) : owner->saved + range->offset;
  return copy + from;
}
