/* The library's own messages between ranks that need share no communicator. Ranks go by Process.id, and the data must
 * not be in globals. These block, and may return with another rank's globals in place. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Each port has a subject of its own, from SUBJECT_PORTS on. */
enum { SUBJECT_GROUP, SUBJECT_BRIDGE, SUBJECT_PORTS };

void letter_send(int to, int64_t subject, const void *data, size_t bytes);
/* `from` may be MPI_ANY_SOURCE. Returns the sender. */
int letter_receive(int from, int64_t subject, void *data, size_t bytes);
