/* The heap, the map, the pool and the event queue against plain arrays, under seeded random use. */
#include "base/map.h"
#include "base/pool.h"
#include "base/settings.h"
#include "kernel/event.h"
#include "unit.h"

#include <math.h>
#include <string.h>

enum { ITEMS = 200, STEPS = 20000 };

TEST(heap_keeps_the_least_on_top)
{
  Random random = {1, 0};
  Heap heap = {0};
  HeapSlot slots[ITEMS] = {0};
  double keys[ITEMS] = {0};
  for (int step = 0; step < STEPS; step++) {
    size_t i = random_below(&random, ITEMS);
    keys[i] = (double)random_below(&random, 500);
    if (!heap_holds(&slots[i]))
      heap_insert(&heap, &slots[i], keys[i]);
    else if (random_below(&random, 2))
      heap_update(&heap, &slots[i], keys[i]);
    else
      heap_remove(&heap, &slots[i]);
    double least = INFINITY;
    for (i = 0; i < ITEMS; i++)
      least = heap_holds(&slots[i]) ? fmin(least, keys[i]) : least;
    assert_true(heap.count ? keys[heap.entries[0].slot - slots] == least : isinf(least));
  }
  heap_destroy(&heap);
}

TEST(map_remembers_and_forgets)
{
  Random random = {2, 0};
  Map map = {0};
  uint64_t values[ITEMS] = {0};
  for (int step = 0; step < STEPS; step++) {
    uint64_t key = random_below(&random, ITEMS), other = random_below(&random, ITEMS);
    if ((values[key] = random_below(&random, 3)))
      map_put(&map, key, values[key]);
    else
      map_remove(&map, key);
    assert_int_equal(map_get(&map, other), values[other]);
  }
  map_destroy(&map);
}

TEST(pool_blocks_do_not_overlap)
{
  Random random = {3, 0};
  unsigned char *blocks[ITEMS] = {0};
  size_t sizes[ITEMS] = {0};
  for (int step = 0; step < STEPS / 4; step++) {
    size_t i = random_below(&random, ITEMS);
    if (blocks[i]) {
      assert_true(blocks[i][0] == i && memcmp(blocks[i], blocks[i] + 1, sizes[i] - 1) == 0);
      pool_give(blocks[i], sizes[i]);
    }
    sizes[i] = 1 + random_below(&random, 1U << random_below(&random, 19));
    blocks[i] = memset(pool_take(sizes[i]), (int)i, sizes[i]);
    assert_int_equal((uintptr_t)blocks[i] % POOL_GRAIN, 0);
  }
  for (size_t i = 0; i < ITEMS; i++)
    pool_give(blocks[i], sizes[i]);
}

static int fired;

static void check_time(Event *event)
{
  assert_true(event->time >= clock_now && event->time < clock_now + 1e-9);
  fired++;
}

TEST(events_fire_at_their_times)
{
  Random random = {4, 0};
  Event events[ITEMS];
  for (size_t i = 0; i < ITEMS; i++)
    events[i] = (Event){.fire = check_time};
  for (int step = 0; step < STEPS; step++) {
    Event *event = &events[random_below(&random, ITEMS)];
    if (random_below(&random, 4))
      event_schedule(event, clock_now + (double)random_below(&random, 8));
    else
      event_cancel(event);
    if (step % 16 == 0)
      events_fire_next();
    for (size_t i = 0; i < ITEMS; i++)
      assert_true(!event_is_scheduled(&events[i]) || events[i].time >= clock_now);
  }
  int expected = fired + (int)events_pending();
  while (events_fire_next()) {
  }
  assert_int_equal(fired, expected);
}

TEST(events_within_a_nanosecond_fire_together)
{
  Event events[3] = {{.fire = check_time}, {.fire = check_time}, {.fire = check_time}};
  for (int i = 0; i < 3; i++)
    event_schedule(&events[i], clock_now + 1 + i * 0.7e-9);
  events_fire_next();
  assert_int_equal(events_pending(), 1);
  event_cancel(&events[2]);
}

int main(void)
{
  settings_reset();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(heap_keeps_the_least_on_top), cmocka_unit_test(map_remembers_and_forgets),
      cmocka_unit_test(pool_blocks_do_not_overlap), cmocka_unit_test(events_within_a_nanosecond_fire_together),
      cmocka_unit_test(events_fire_at_their_times)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
