/* Single operations to time, and the runs of smpirun that time them. */
#pragma once

#include "sluice/study/runner.h"

typedef VECTOR(const char *) Texts;

typedef struct {
  const char *platform, *hostfile; /* either may be NULL */
  Texts settings;                  /* NAME:VALUE */
} Machine;

/* An algorithm with its parameters, which are 0 for its own. With no name, it is the run's own choice. */
typedef struct {
  const char *name;
  int64_t segment;
  int radix;
} Variant;

/* "name/segment=8192/radix=4". The caller frees it. */
char *variant_label(Variant variant);
/* False when the text is not such a label. */
bool variant_parse(const char *label, Variant *variant);

typedef struct {
  int root;
  double late_share, late_seconds;
  double work_seconds; /* between the start of a nonblocking call and its wait; negative for a blocking call */
  bool mean;           /* over the ranks, in place of the slowest */
} Scenario;

#define PLAIN_SCENARIO ((Scenario){.work_seconds = -1})

typedef struct {
  const char *operation; /* a collective, or one of FOR_EACH_PROBE */
  Variant variant;
  int ranks;
  int64_t bytes;

  double seconds;   /* NAN when its run failed */
  bool substituted; /* the algorithm did not apply, so that is the time of its fallback */
} Point;

typedef VECTOR(Point) Points;

/* Starts a task with smpirun and its flags; 0 ranks leaves their number to smpirun. */
Task machine_task(const Machine *machine, int ranks);

/* Adds the tasks that time the points. Neighbours on equal ranks share a run; if `isolate`, only when they are small
 * and of one variant, so that one run's failure or size costs little. */
void points_plan(const Points *points, const Machine *machine, Scenario scenario, bool isolate, Batch *batch);
/* Fills in the results from those tasks, the first of which is `tasks`. Returns the task after them. */
const Task *points_collect(Points *points, Scenario scenario, bool isolate, const Task *tasks);
