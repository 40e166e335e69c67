/* What the ranks of a run that has come to a halt are waiting for, as far as messages tell. */
#pragma once

#include "smpi/p2p/message.h"

typedef enum { NEED_UNKNOWN, NEED_COLLECTIVE, NEED_RECEIVER, NEED_MESSAGE } NeedKind;

typedef struct {
  NeedKind kind;
  bool awaited;              /* the rank's call is blocked on it, and has not merely left it pending */
  int peer;                  /* the id of the rank that could help, or MPI_ANY_SOURCE */
  Envelope envelope;         /* of the message */
  const void *site;          /* where it was asked for, if that was an earlier call */
  const Message *unreceived; /* one of the rank's own that nobody has taken, whether or not it waits for that */
} Need;

/* One for each rank. The caller frees them. */
Need *needs_find(void);
