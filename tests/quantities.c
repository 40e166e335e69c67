/* Numbers with units, and functions of size. */
#include "base/piecewise.h"
#include "base/units.h"
#include "unit.h"

TEST(units_scale_values)
{
  static const struct {
    const char *text;
    Quantity quantity;
    double value;
  } cases[] = {
      {"5us", QUANTITY_TIME, 5e-6},
      {" 2 ms ", QUANTITY_TIME, 2e-3},
      {"2m", QUANTITY_TIME, 120},
      {"1e-9", QUANTITY_TIME, 1e-9},
      {"1.25GBps", QUANTITY_BANDWIDTH, 1.25e9},
      {"10Gbps", QUANTITY_BANDWIDTH, 1.25e9},
      {"1KiBps", QUANTITY_BANDWIDTH, 1024},
      {"50Gf", QUANTITY_SPEED, 50e9},
      {"3megaflops", QUANTITY_SPEED, 3e6},
      {"2Ef", QUANTITY_SPEED, 2e18},
      {"64KiB", QUANTITY_SIZE, 65536},
      {"8b", QUANTITY_SIZE, 1},
  };
  for (size_t i = 0; i < LENGTH(cases); i++) {
    double value;
    assert_null(units_parse(cases[i].text, cases[i].quantity, &value));
    assert_close(value, cases[i].value, 1e-15);
  }
}

TEST(doubtful_units_are_refused)
{
  static const char *const texts[] = {"",       "fast", "10mbps", "10MB/s",   "1,25GBps", "-1Bps",
                                      "infBps", "nan",  "1e999",  "10GBps 2", "5us"};
  double value;
  for (size_t i = 0; i < LENGTH(texts); i++)
    assert_non_null(units_parse(texts[i], QUANTITY_BANDWIDTH, &value));
}

TEST(a_factor_applies_strictly_above_its_threshold)
{
  Piecewise factors;
  assert_null(piecewise_parse_factors("100:3; 10:2;", &factors));
  assert_true(piecewise_at(&factors, 10) == 1 && piecewise_at(&factors, 11) == 2);
  assert_true(piecewise_at(&factors, 100) == 2 && piecewise_at(&factors, 101) == 3);
  VECTOR_FREE(factors);
  assert_null(piecewise_parse_factors("0.97", &factors));
  assert_true(piecewise_at(&factors, 0) == 0.97);
  VECTOR_FREE(factors);
}

TEST(the_first_delay_serves_smaller_sizes)
{
  Piecewise delays;
  assert_null(piecewise_parse_delays("100:2:0.5;1000:7:0", &delays));
  assert_true(piecewise_at(&delays, 4) == 4 && piecewise_at(&delays, 1000) == 502 && piecewise_at(&delays, 1001) == 7);
  VECTOR_FREE(delays);
}

TEST(malformed_lists_are_refused)
{
  static const char *const texts[] = {"0:0", "0:1:2", "a:1", "1;2", "0:1,5", "0:"};
  for (size_t i = 0; i < LENGTH(texts); i++) {
    Piecewise factors;
    assert_non_null(piecewise_parse_factors(texts[i], &factors));
    VECTOR_FREE(factors);
  }
}

int main(void)
{
  const struct CMUnitTest tests[] = {cmocka_unit_test(units_scale_values), cmocka_unit_test(doubtful_units_are_refused),
                                     cmocka_unit_test(a_factor_applies_strictly_above_its_threshold),
                                     cmocka_unit_test(the_first_delay_serves_smaller_sizes),
                                     cmocka_unit_test(malformed_lists_are_refused)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
