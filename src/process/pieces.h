/* A stretch of variables that is small enough to copy, cut at the boundaries of pages. Most of a library's data never
 * changes, so a piece is copied only once some process has changed it. Until then it is compared with its initial
 * values at each switch, or left to the kernel to watch. */
#pragma once

#include "base/compiler.h"
#include "process/unchecked.h"

#include <stdint.h>

enum { PIECES_MOST_BYTES = 63 * 4096 };

typedef struct {
  char *start;
  size_t bytes;
  uint64_t pristine; /* a bit for each piece that has its initial values in every process */
  uint64_t watched;  /* those of them that nobody has written to since written_reset() */
} Pieces;

Pieces pieces_create(char *start, size_t bytes);

/* The bytes that pieces_watch() could spare the comparison of. */
size_t pieces_compared_bytes(const Pieces *pieces);
void pieces_watch(Pieces *pieces);
/* Within written_begin() and written_end(), and before pieces_find_changed(). */
void pieces_find_written(Pieces *pieces);
void pieces_find_changed(Pieces *pieces, const char *initial);
/* These bytes may be changed in a saved copy. */
void pieces_expect_change(Pieces *pieces, size_t offset, size_t bytes);

void pieces_copy_changed(const Pieces *pieces, char *to, const char *from);

static inline void pieces_copy(const Pieces *pieces, char *to, const char *from)
{
  if (UNLIKELY(pieces->pristine))
    pieces_copy_changed(pieces, to, from);
  else
    copy_unchecked(to, from, pieces->bytes);
}
