/* Amounts over time, in rows of a fixed number of bins. The bins double in width whenever the run outgrows them. */
#pragma once

#include "base/vector.h"

/* Set `bins`, which must be even, and zero the rest. */
typedef struct {
  size_t bins;
  double bin_seconds;
  VECTOR(double) cells;
} Chart;

/* Spreads the amount evenly over the time. */
void chart_add(Chart *chart, size_t row, double start, double end, double amount);
double chart_at(const Chart *chart, size_t row, size_t bin);
