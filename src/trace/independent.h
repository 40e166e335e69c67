/* Time-independent traces: what each rank did, with no times. docs/tracing.md gives the format. */
#pragma once

#include "smpi/colls/coll.h"

enum { TRACE_FORMAT_TIMED, TRACE_FORMAT_INDEPENDENT }; /* the options of tracing/smpi/format */

/* SimGrid's constants. */
enum { TRACED_UNDEFINED = -333, TRACED_ANY_TAG = -444, TRACED_ANY_SOURCE = -555, TRACED_NOBODY = -666 };
enum { TRACED_DOUBLE = 0, TRACED_INT = 1, TRACED_SHORT = 3, TRACED_BYTE = 6, TRACED_LONG_DOUBLE = 14 };

/* The action of a collective, with a letter for each field:
 *   n, m  the count that is sent, and received; of one block, where there are blocks
 *   i, j  the same for the rank's own block of a v form
 *   s, o  a count for each rank, sent and received; S and R have their sum before them
 *   f     flops of work     r  the root     t, u  the types that are sent and received */
typedef struct {
  const char *name, *fields;
} TracedCollective;

extern const TracedCollective traced_collectives[COLLECTIVE_COUNT];

void independent_record(const char *path);
