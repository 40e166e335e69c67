#include "process/pieces.h"

#include "base/valgrind.h"
#include "process/written.h"

#include <unistd.h>

void __asan_init(void) __attribute__((weak));

static int page_shift;

static uint64_t bit(size_t piece) { return (uint64_t)1 << piece; }

static uint64_t bits_from_to(size_t first, size_t last) { return (bit(last) - bit(first)) | bit(last); }

static size_t first_of(uint64_t set) { return (size_t)__builtin_ctzll(set); }

/* How far into its first page the stretch starts. */
static size_t lead(const Pieces *pieces) { return (uintptr_t)pieces->start & (bit((size_t)page_shift) - 1); }

static size_t piece_at(const Pieces *pieces, size_t offset) { return (lead(pieces) + offset) >> page_shift; }

static size_t offset_of(const Pieces *pieces, size_t piece)
{
  return piece ? LESSER((piece << page_shift) - lead(pieces), pieces->bytes) : 0;
}

static uint64_t all_pieces(const Pieces *pieces) { return bits_from_to(0, piece_at(pieces, pieces->bytes - 1)); }

/* Takes the first run of neighbours out of the set, and returns its bytes. */
static size_t take_run(const Pieces *pieces, uint64_t *set, size_t *offset)
{
  uint64_t rest = *set & (*set + (*set & -*set));
  size_t first = first_of(*set), count = (size_t)__builtin_popcountll(*set ^ rest);
  *set = rest;
  *offset = offset_of(pieces, first);
  return offset_of(pieces, first + count) - *offset;
}

/* Checkers of memory would object to the comparisons. */
Pieces pieces_create(char *start, size_t bytes)
{
  page_shift = __builtin_ctz((unsigned)getpagesize());
  Pieces pieces = {.start = start, .bytes = bytes};
  if (bytes >> page_shift && !__asan_init && !RUNNING_ON_VALGRIND)
    pieces.pristine = all_pieces(&pieces);
  return pieces;
}

/* The first and the last page may hold other things too. */
static uint64_t watchable(const Pieces *pieces)
{
  return pieces->pristine & ~pieces->watched & ~(uint64_t)1 & all_pieces(pieces) >> 1;
}

size_t pieces_compared_bytes(const Pieces *pieces)
{
  return (size_t)__builtin_popcountll(watchable(pieces)) << page_shift;
}

void pieces_watch(Pieces *pieces)
{
  for (uint64_t left = watchable(pieces); left;) {
    uint64_t before = left;
    size_t offset, bytes = take_run(pieces, &left, &offset);
    if (written_reset(pieces->start + offset, bytes))
      pieces->watched |= before ^ left;
  }
}

static void stop_watching(void *pieces, size_t piece) { ((Pieces *)pieces)->watched &= ~bit(piece); }

void pieces_find_written(Pieces *pieces)
{
  if (pieces->watched)
    written_find(pieces->start - lead(pieces), piece_at(pieces, pieces->bytes - 1), stop_watching, pieces);
}

void pieces_find_changed(Pieces *pieces, const char *initial)
{
  for (uint64_t left = pieces->pristine & ~pieces->watched; left; left &= left - 1) {
    size_t piece = first_of(left), offset = offset_of(pieces, piece);
    if (memcmp(pieces->start + offset, initial + offset, offset_of(pieces, piece + 1) - offset) != 0)
      pieces->pristine &= ~bit(piece);
  }
}

void pieces_expect_change(Pieces *pieces, size_t offset, size_t bytes)
{
  if (pieces->pristine && bytes) {
    pieces->pristine &= ~bits_from_to(piece_at(pieces, offset), piece_at(pieces, offset + bytes - 1));
    pieces->watched &= pieces->pristine;
  }
}

void pieces_copy_changed(const Pieces *pieces, char *to, const char *from)
{
  for (uint64_t left = all_pieces(pieces) & ~pieces->pristine; left;) {
    size_t offset, bytes = take_run(pieces, &left, &offset);
    copy_unchecked(to + offset, from + offset, bytes);
  }
}
