/* Reads timings from real machines. docs/calibration.md lists the formats. */
#pragma once

#include "sluice/study/points.h"

/* Appends those of a file; a mistake in it is fatal. */
void measurements_read(const char *path, Points *points);

/* Sorts them by ranks, operation, algorithm and size, and replaces repeats by their median. */
void measurements_combine(Points *points);

bool same_series(const Point *a, const Point *b);

/* It reorders them. */
double median_of(double *values, size_t count);
