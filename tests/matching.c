/* Indexed queues must find what a search from the front would, under seeded random use. */
#include "smpi/core/match.h"
#include "unit.h"

enum { ENTRIES = 600, STEPS = 30000 };

static Envelope draw(Random *random, uint64_t variety, bool wildcards)
{
  Envelope envelope = {(uint32_t)random_below(random, 2), (int)random_below(random, variety),
                       (int64_t)random_below(random, variety)};
  if (wildcards && random_below(random, 8) == 0)
    envelope.source = MPI_ANY_SOURCE;
  if (wildcards && random_below(random, 8) == 0)
    envelope.tag = MPI_ANY_TAG;
  return envelope;
}

static MatchEntry *search_plainly(const MatchQueue *queue, Envelope sought, bool of_receives)
{
  LIST_FOR_EACH (node, queue->entries) {
    MatchEntry *entry = CONTAINER_OF(node, MatchEntry, order);
    Envelope receive = of_receives ? entry->envelope : sought, message = of_receives ? sought : entry->envelope;
    if (receive.context == message.context && (receive.source == MPI_ANY_SOURCE || receive.source == message.source) &&
        (receive.tag == MPI_ANY_TAG || receive.tag == message.tag))
      return entry;
  }
  return NULL;
}

/* The queue fills and drains in waves, so its index is built, grown and dropped. */
static void check_queue(bool of_receives, uint64_t variety)
{
  static MatchEntry entries[ENTRIES];
  MatchEntry *spare[ENTRIES];
  Random random = {variety, 0};
  MatchQueue queue = {0};
  for (int i = 0; i < ENTRIES; i++)
    spare[i] = &entries[i];
  for (int step = 0; step < STEPS || queue.length; step++) {
    bool filling = step < STEPS && step / 2500 % 2 == 0;
    if (filling && queue.length < ENTRIES) {
      spare[queue.length]->envelope = draw(&random, variety, of_receives);
      match_append(&queue, spare[queue.length]);
    }
    Envelope sought = draw(&random, variety, !of_receives);
    MatchEntry *found = (of_receives ? match_find_receive : match_find_message)(&queue, sought);
    assert_ptr_equal(found, search_plainly(&queue, sought, of_receives));
    if (!found && !filling && queue.length)
      found = CONTAINER_OF(queue.entries.last, MatchEntry, order);
    if (found) {
      match_remove(&queue, found);
      spare[queue.length] = found;
    }
  }
  assert_null(queue.index);
}

TEST(receives_match_in_order)
{
  check_queue(true, 3);
  check_queue(true, 40);
}

TEST(messages_match_in_order)
{
  check_queue(false, 3);
  check_queue(false, 40);
}

int main(void)
{
  const struct CMUnitTest tests[] = {cmocka_unit_test(receives_match_in_order),
                                     cmocka_unit_test(messages_match_in_order)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
