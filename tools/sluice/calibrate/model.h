/* The unknowns of a calibration, and the settings that they amount to. */
#pragma once

#include "platform/job.h"
#include "sluice/study/points.h"

typedef enum {
  /* These can differ from one piece of the range of sizes to the next. */
  TERM_LATENCY,
  TERM_BANDWIDTH,
  TERM_SEND,
  TERM_SEND_PER_BYTE,
  TERM_ISEND,
  TERM_ISEND_PER_BYTE,
  TERM_RECEIVE,
  TERM_RECEIVE_PER_BYTE,
  /* These are one setting each. */
  TERM_COPY,
  TERM_CACHED_COPY,
  TERM_REDUCE,
  TERM_CACHED_REDUCE,
  TERM_CACHE,
  TERM_FIRST_TOUCH,
  TERM_SMALL_PAGES,
  TERM_CALL,
  TERM_MEMORY,
  TERM_TEST,
  TERM_PROBE,
  TERM_COUNT
} Term;

enum { MOST_MODEL_PIECES = 10, MOST_UNKNOWNS = TERM_COPY * MOST_MODEL_PIECES + TERM_COUNT };

typedef struct {
  Term term;
  int piece;
  double guess, value, most; /* logarithms */
  bool follows;              /* it is expected to be like the unknown before it */
  double uncertainty;        /* of the logarithm, once fitted; infinite when no measurement depends on it */
} Unknown;

/* The three sizes at which behaviour switches. They cannot be found by small steps, so candidates are tried. */
typedef enum { SWITCH_EAGER, SWITCH_DETACHED, SWITCH_FRESH, SWITCH_COUNT } Switch;

typedef struct {
  int piece_count;
  double thresholds[MOST_MODEL_PIECES]; /* a piece holds the payloads above its own */
  bool found_breakpoints;               /* or else the pieces are a ladder */
  int count;
  Unknown unknowns[MOST_UNKNOWNS];
  double switches[SWITCH_COUNT]; /* the smallest size that lies beyond each */
} Model;

/* The unknowns that these measurements can speak of, at first guesses. */
Model model_create(const Points *measured, const Job *job);

bool measurements_include(const Points *measured, const char *operation);

/* Appends "name:value" for each; the caller frees them. Terms that nothing depends on are left out. */
void model_settings(const Model *model, Texts *assignments);

/* Like "latency factor above 8 KiB". The caller frees it. */
char *model_describe(const Model *model, const Unknown *unknown);
