/* The messages and bytes between each pair of ranks: what Open MPI's monitoring component reports of a real run. */
#include "base/map.h"
#include "smpi/core/milestone.h"
#include "smpi/core/observer.h"
#include "smpi/p2p/message.h"

#include <errno.h>
#include <stdio.h>

typedef struct {
  uint64_t ranks; /* the sender, then the receiver, in 32 bits each */
  int64_t messages, bytes;
} Pair;

static FILE *file;
static VECTOR(Pair) pairs;
static Map places; /* in `pairs`, from 1 */

static void count(const Message *message)
{
  if (message->local)
    return;
  uint64_t ranks = (uint64_t)message->sender->process.id << 32 | (uint64_t)message->receiver->process.id;
  if (!map_get(&places, ranks)) {
    VECTOR_PUSH(pairs, (Pair){.ranks = ranks});
    map_put(&places, ranks, pairs.count);
  }
  Pair *pair = &pairs.items[map_get(&places, ranks) - 1];
  pair->messages++;
  pair->bytes += message->bytes;
}

static int by_ranks(const void *left, const void *right)
{
  const Pair *a = left, *b = right;
  return (a->ranks > b->ranks) - (a->ranks < b->ranks);
}

static _Noreturn void cannot_write(void) { fatal("cannot write %s: %s", settings.traffic_file, strerror(errno)); }

static void write_pairs(void)
{
  if (pairs.count)
    qsort(pairs.items, pairs.count, sizeof *pairs.items, by_ranks);
  fputs("sender,receiver,messages,bytes\n", file);
  VECTOR_FOR_EACH (pair, pairs)
    fprintf(file, "%lu,%lu,%ld,%ld\n", pair->ranks >> 32, pair->ranks & UINT32_MAX, pair->messages, pair->bytes);
  if (ferror(file) || fclose(file))
    cannot_write();
}

AT_MILESTONE(MILESTONE_START, start)
{
  if (!*settings.traffic_file)
    return;
  if (!(file = fopen(settings.traffic_file, "we")))
    cannot_write();
  observer_add((Observer){.message_sent = count});
  milestone_subscribe(MILESTONE_END, write_pairs);
}
