/* What the runtime sends to the companion that writes OTF2. */
#pragma once

#include <stdint.h>

typedef enum {
  RECORD_COMMENT, /* these three are followed by `bytes` of text: for a rank, the name of its host */
  RECORD_RANK,
  RECORD_REGION,
  RECORD_ENTER,
  RECORD_LEAVE,
  RECORD_SEND,
  RECORD_RECEIVE,
  RECORD_END, /* without it, the trace is dropped */
} RecordKind;

typedef struct {
  RecordKind kind;
  uint32_t rank;
  uint32_t other; /* the region, or the peer */
  uint32_t tag;
  uint64_t nanoseconds, bytes;
} Record;
