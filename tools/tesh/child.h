/* Runs a program with given input, and collects its output within a time limit. */
#pragma once

#include "tesh/step.h"

enum { MOST_OUTPUT_BYTES = 256 << 20 };

typedef enum { CHILD_ENDED, CHILD_NOT_STARTED, CHILD_TIMED_OUT, CHILD_FLOODED } ChildEnd;

typedef struct {
  ChildEnd end;
  int status;   /* from waitpid(); errno when it was not started */
  char *output; /* stdout and stderr together, for the caller to free */
} ChildResult;

/* `timeout` is in seconds, 0 for none. Whatever the program leaves running in its process group is killed on a
 * timeout, and when tesh is interrupted. */
ChildResult child_run(char *const *arguments, const Lines *input, double timeout);

/* A descriptor of a file in memory that holds the lines, with `ending` after the last. */
int child_file_of(const Lines *lines, const char *ending);
