/* The command lines of compare, tune, sweep and calibrate, which share most of their options. */
#pragma once

#include "sluice/study/points.h"
#include "smpi/colls/coll.h"

typedef VECTOR(int64_t) Numbers;

typedef enum { FOR_COMPARE = 1, FOR_TUNE = 2, FOR_SWEEP = 4, FOR_CALIBRATE = 8 } Audience;

typedef struct {
  Machine machine; /* with the first of `platforms` */
  Texts platforms, collectives, algorithms, variations;
  Numbers ranks, sizes, segments, radices;
  Scenario scenario;
  Runner runner;
  const char *csv, *html, *output, *format;
  Texts validate;
  bool plain_calls;
  char **operands; /* what follows the options; NULL ends them */
  char *command_line;
} Study;

/* A mistake, or --help, ends the process. The settings and the files to write have been checked. */
Study study_parse(int argc, char **argv, Audience audience, const char *usage);

/* An unknown name is fatal. */
Collective collective_required(const char *name, Place place);
/* Likewise, but "ibcast" stands for bcast too. */
Collective collective_in_either_form(const char *name);

/* Checks the machine for each rank count, and fills those in where none were given. */
void study_check_machine(Study *study, const Machine *machine);

/* Runs the batch so that it can be resumed. Returns how many runs failed. */
size_t study_run(Study *study, Batch *batch);
/* Once the results are written. Returns the exit status. */
int study_conclude(const Study *study, Batch *batch, size_t failed);
