/* The library's own messages between ranks that need share no communicator. Ranks go by Process.id, and the data must
 * not be in globals. These block, and may return with another rank's globals in place. */
#pragma once

#include "base/hash.h"

#include <stddef.h>
#include <stdint.h>

/* Each port has a subject of its own, from SUBJECT_PORTS on. */
enum { SUBJECT_GROUP, SUBJECT_BRIDGE, SUBJECT_PORTS };

/* One of the first two, told apart by the call's tag, since a rank's threads may be in several such calls. */
static inline int64_t letter_subject(int64_t subject, uint64_t tag)
{
  return (int64_t)(hash_pair((uint64_t)subject, tag) >> 2 | 1ULL << 61);
}

/* That of the answer to a letter. */
static inline int64_t letter_reply(int64_t subject) { return subject | 1LL << 62; }

void letter_send(int to, int64_t subject, const void *data, size_t bytes);
/* `from` may be MPI_ANY_SOURCE. Returns the sender. */
int letter_receive(int from, int64_t subject, void *data, size_t bytes);
