/* Functions of a message's size, given piece by piece: "threshold:a;threshold:a" or "threshold:a:b;...".
 * The piece that applies has the largest threshold strictly below the size, and gives a + b x size. */
#pragma once

#include "base/vector.h"

typedef struct {
  double threshold, constant, slope;
} Piece;

typedef VECTOR(Piece) Piecewise; /* by increasing threshold */

/* These return NULL, or what is wrong with the text. */

/* Positive factors; 1 below the first threshold. A lone number serves every size. */
const char *piecewise_parse_factors(const char *text, Piecewise *function);
/* Delays in seconds; the first piece also serves smaller sizes. */
const char *piecewise_parse_delays(const char *text, Piecewise *function);

/* A function with no piece is 0. */
static inline double piecewise_at(const Piecewise *function, double size)
{
  if (!function->count)
    return 0;
  const Piece *piece = function->items, *last = &VECTOR_LAST(*function);
  while (piece != last && piece[1].threshold < size)
    piece++;
  return piece->constant + piece->slope * size;
}
