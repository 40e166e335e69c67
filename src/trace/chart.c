#include "trace/chart.h"

#define FINEST_BIN_SECONDS 1e-9

static void widen(Chart *chart)
{
  chart->bin_seconds *= 2;
  for (size_t first = 0; first < chart->cells.count; first += chart->bins) {
    double *row = chart->cells.items + first;
    for (size_t bin = 0; bin < chart->bins; bin++)
      row[bin] = 2 * bin < chart->bins ? row[2 * bin] + row[2 * bin + 1] : 0;
  }
}

void chart_spread(Chart *chart, size_t row, double start, double end, double amount)
{
  chart->bin_seconds = GREATER(chart->bin_seconds, FINEST_BIN_SECONDS);
  while (end / chart->bin_seconds >= (double)chart->bins)
    widen(chart);
  while (chart->cells.count < (row + 1) * chart->bins)
    VECTOR_PUSH(chart->cells, 0);
  double *cells = chart->cells.items + row * chart->bins, from = start / chart->bin_seconds,
         to = end / chart->bin_seconds;
  chart->latest = (size_t)to;
  chart->latest_start = (double)chart->latest * chart->bin_seconds;
  chart->latest_end = (double)(chart->latest + 1) * chart->bin_seconds;
  if ((size_t)from == (size_t)to)
    cells[(size_t)from] += amount;
  else
    for (size_t bin = (size_t)from; bin <= (size_t)to; bin++)
      cells[bin] += amount * (LESSER(to, (double)bin + 1) - GREATER(from, (double)bin)) / (to - from);
}

double chart_at(const Chart *chart, size_t row, size_t bin)
{
  size_t index = row * chart->bins + bin;
  return bin < chart->bins && index < chart->cells.count ? chart->cells.items[index] : 0;
}
