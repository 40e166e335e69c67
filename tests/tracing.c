/* The arithmetic under traces and profiles, each against the plain way of doing it. */
#include "trace/chart.h"
#include "trace/output.h"
#include "trace/path.h"
#include "unit.h"

#include <stdio.h>

TEST(numbers_read_as_printf_writes_them)
{
  char ours[64], theirs[64];
  uint64_t power = 1;
  for (uint64_t i = 0; i < 200000; i++) {
    power = i % 3 || i >= 60 ? power : i ? 10 * power : 1;
    uint64_t number = i < 60 ? power + i % 3 - 1 : hash_pair(i, 0) >> i % 64;
    *put_number(ours, number) = '\0';
    snprintf(theirs, sizeof theirs, "%lu", number);
    assert_string_equal(ours, theirs);
    *put_decimal(ours, number, 1000000000) = '\0';
    snprintf(theirs, sizeof theirs, "%lu.%09lu", number / 1000000000, number % 1000000000);
    assert_string_equal(ours, theirs);
  }
}

/* One unit a second, in pieces of many lengths, must fill every bin to its width. */
TEST(a_chart_spreads_evenly_as_it_widens)
{
  Chart chart = {.bins = 16};
  double now = 0;
  for (uint64_t i = 0; i < 5000; i++) {
    double seconds = 1e-9 * (double)(1 + hash_pair(i, 1) % (i % 100 ? 10 : 10000));
    chart_add(&chart, 1, now, now + seconds, seconds);
    now += seconds;
  }
  for (size_t bin = 0; bin < chart.bins; bin++) {
    double filled = GREATER(LESSER(now / chart.bin_seconds - (double)bin, 1), 0);
    assert_float_equal(chart_at(&chart, 1, bin) / chart.bin_seconds, filled, 1e-5);
    assert_true(chart_at(&chart, 0, bin) == 0);
  }
  VECTOR_FREE(chart.cells);
}

TEST(chains_keep_their_sums_and_stay_short)
{
  enum { CHAINS = 7, KEYS = 5 };
  PathNode *paths[CHAINS] = {0};
  double sums[CHAINS][KEYS] = {0};
  for (uint64_t step = 0; step < 20000; step++) {
    uint64_t dice = hash_pair(step, 2), own = dice % CHAINS, other = (dice >> 8) % CHAINS, key = (dice >> 16) % KEYS;
    if (dice >> 24 & 1) {
      paths[own] = path_extend(paths[own], (uint32_t)key, 0, (double)(1 + other));
      sums[own][key] += (double)(1 + other);
    } else {
      path_retain(paths[other]);
      path_release(paths[own]);
      paths[own] = paths[other];
      memmove(sums[own], sums[other], sizeof *sums);
    }
    uint32_t count, depth = 0;
    double found[KEYS] = {0};
    PathEntry *entries = path_sum(paths[own], &count);
    for (uint32_t i = 0; i < count; i++)
      found[entries[i].key] = entries[i].seconds;
    free(entries);
    for (int i = 0; i < KEYS; i++)
      assert_true(found[i] == sums[own][i]);
    for (const PathNode *node = paths[own]; node; node = node->parent)
      assert_true(++depth <= CHAINS);
  }
}

int main(void)
{
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(numbers_read_as_printf_writes_them),
      cmocka_unit_test(a_chart_spreads_evenly_as_it_widens),
      cmocka_unit_test(chains_keep_their_sums_and_stay_short),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
