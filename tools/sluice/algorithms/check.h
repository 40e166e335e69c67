/* One run of collcheck under smpirun. */
#pragma once

#include <stdbool.h>

typedef enum { ONE_A_HOST, UNEVEN, PAIRS, ROUND_ROBIN } Placement;

typedef struct {
  int ranks;
  Placement placement;
  /* Small data, with short segments, this radix, and no message sent before it is received; 0 for the usual run. */
  int stress_radix;
} Setup;

typedef struct {
  const char *collective, *algorithm;
  const char *library; /* that holds the algorithm, or NULL */
} Subject;

/* Returns whether it passed. `output` is what it printed, for the caller to free. */
bool verify_run(Subject subject, Setup setup, char **output);
