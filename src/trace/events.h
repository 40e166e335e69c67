/* How the runtime hands a trace's events to the companion that writes it, so that formatting and writing take another
 * core, and libotf2 stays out of the program's process.
 *
 * The two share a ring of blocks. The runtime sends an Opening on the socket, and then the length of each block that it
 * has filled. The companion answers each block that it has done with by one byte. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { RING_BLOCKS = 16, BLOCK_BYTES = 128 << 10 };

typedef struct {
  int ring, standard_output; /* descriptors that the companion inherits */
  int decimals;
  bool grouped, links;
} Opening;

typedef enum {
  EVENT_TEXT,       /* `number` bytes follow, which add to the text of the next event */
  EVENT_OPEN,       /* the first; its text is the comment */
  EVENT_NEW_RANK,   /* `number` is its host, which the text names */
  EVENT_NEW_REGION, /* the text names it */
  EVENT_NEW_LINK,   /* the same */
  EVENT_CALL,       /* rank `number` leaves all regions, and enters `region` */
  EVENT_RETURN,     /* it leaves them all */
  EVENT_ENTER,      /* it enters one more */
  EVENT_LEAVE,      /* it leaves the innermost, unless that is the only one */
  EVENT_SEND,       /* an Arrow follows */
  EVENT_RECEIVE,    /* the same */
  EVENT_FLOW_START, /* on link `number` */
  EVENT_FLOW_END,
  EVENT_CLOSE, /* without it, the trace is dropped */
} EventKind;

/* Ranks, regions and links are numbered from 0 in the order of their events. */
typedef struct {
  uint16_t kind, region;
  uint32_t number;
  double time;
} TraceEvent;

typedef struct {
  uint64_t serial;
  int64_t bytes;
  int from, to;
  int tag; /* -1 unless it is the program's own message */
} Arrow;

/* What follows an event starts the next one at a multiple of 8, and fits in the same block. */
enum { MOST_TEXT_BYTES = 496, MOST_EVENT_BYTES = sizeof(TraceEvent) + MOST_TEXT_BYTES };
