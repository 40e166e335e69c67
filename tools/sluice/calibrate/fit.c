/* MINPACK's Levenberg-Marquardt method, on the logarithms of the unknowns. There is a residual for each measurement,
 * which grows only as the square root of a large error so that outliers count for little; and two weak ones for each
 * unknown, which keep it near its first guess and near its neighbour where the data does not care. */
#include "sluice/calibrate/fit.h"

#include <cminpack.h>
#include <math.h>
#include <string.h>

#define ERROR_SCALE 0.1 /* beyond which an error counts less than its square */
#define GUESS_WEIGHT 0.07
#define BOUND_WEIGHT 5
#define NEIGHBOUR_WEIGHT 0.1
#define STEP 0.02   /* for derivatives; the simulation rounds to a nanosecond */
#define FARTHEST 12 /* from the guess */
#define ALIKE 0.03  /* neighbours closer than this become one */
#define TOLERANCE 1e-3

enum { TRIAL_STEPS = 7, FINAL_STEPS = 40 };

typedef struct {
  Model *model;
  const Points *measured;
  const Study *study;
  bool sensitive[MOST_UNKNOWNS]; /* as of the latest derivatives */
} Fit;

static void plan(const Model *model, const Points *points, const Study *study, Batch *batch)
{
  Machine machine = {study->machine.platform, study->machine.hostfile, {0}};
  model_settings(model, &machine.settings);
  size_t own = machine.settings.count;
  VECTOR_FOR_EACH (setting, study->machine.settings)
    VECTOR_PUSH(machine.settings, *setting);
  points_plan(points, &machine, PLAIN_SCENARIO, false, batch);
  while (own)
    free((char *)machine.settings.items[--own]);
  VECTOR_FREE(machine.settings);
}

static void run(const Study *study, Batch *batch)
{
  Runner runner = study->runner;
  runner.silent = true;
  if (runner_run(&runner, batch))
    fatal("the measured operations cannot be simulated on this platform");
}

static Points copy_of(const Points *points)
{
  return (Points){xmemdup(points->items, points->count * sizeof(Point)), points->count, points->count};
}

Points fit_predict(const Model *model, const Points *measured, const Study *study)
{
  Batch batch = {0};
  Points predicted = copy_of(measured);
  plan(model, measured, study, &batch);
  run(study, &batch);
  points_collect(&predicted, PLAIN_SCENARIO, false, batch.items);
  batch_free(&batch);
  return predicted;
}

static int residual_count(const Fit *fit) { return (int)fit->measured->count + 2 * fit->model->count; }

/* Where the time in one call and the time of the whole message pull apart, the message wins. */
static double weight_of(const Point *point)
{
  const char *operation = point->operation;
  return strcmp(operation, "send") == 0 || strcmp(operation, "isend") == 0 || strcmp(operation, "recv") == 0 ? 0.4 : 1;
}

static void fill_residuals(const Model *model, const Points *measured, const Points *predicted, double *residuals)
{
  for (size_t i = 0; i < measured->count; i++) {
    double error = log(predicted->items[i].seconds / measured->items[i].seconds + 1e-3) / ERROR_SCALE;
    *residuals++ =
        weight_of(&measured->items[i]) * ERROR_SCALE * copysign(sqrt(2 * (sqrt(1 + error * error) - 1)), error);
  }
  for (const Unknown *unknown = model->unknowns; unknown < model->unknowns + model->count; unknown++) {
    *residuals++ =
        GUESS_WEIGHT * (unknown->value - unknown->guess) + BOUND_WEIGHT * fmax(unknown->value - unknown->most, 0);
    *residuals++ = unknown->follows ? NEIGHBOUR_WEIGHT * (unknown->value - unknown[-1].value) : 0;
  }
}

/* The residuals of several models, one after another, simulated side by side. */
static void evaluate(const Fit *fit, const Model *models, int count, double *residuals)
{
  Batch batch = {0};
  for (int i = 0; i < count; i++)
    plan(&models[i], fit->measured, fit->study, &batch);
  run(fit->study, &batch);
  Points predicted = copy_of(fit->measured);
  const Task *tasks = batch.items;
  for (int i = 0; i < count; i++) {
    tasks = points_collect(&predicted, PLAIN_SCENARIO, false, tasks);
    fill_residuals(&models[i], fit->measured, &predicted, residuals + (size_t)i * (size_t)residual_count(fit));
  }
  VECTOR_FREE(predicted);
  batch_free(&batch);
}

static void differentiate(Fit *fit, const double *residuals, double *jacobian)
{
  int count = fit->model->count, rows = residual_count(fit);
  Model *nudged = xcalloc((size_t)count, sizeof *nudged);
  for (int j = 0; j < count; j++) {
    nudged[j] = *fit->model;
    nudged[j].unknowns[j].value += STEP;
  }
  evaluate(fit, nudged, count, jacobian);
  for (int j = 0; j < count; j++, jacobian += rows) {
    fit->sensitive[j] = false;
    for (int i = 0; i < rows; i++) {
      jacobian[i] = (jacobian[i] - residuals[i]) / STEP;
      fit->sensitive[j] |= i < (int)fit->measured->count && fabs(jacobian[i]) > 1e-6;
    }
  }
  free(nudged);
}

static void set_values(Model *model, const double *values)
{
  for (int j = 0; j < model->count; j++) {
    Unknown *unknown = &model->unknowns[j];
    unknown->value = fmin(fmax(values[j], unknown->guess - FARTHEST), unknown->guess + FARTHEST);
  }
}

static int serve_minpack(void *state, int rows, int columns, const double *values, double *residuals, double *jacobian,
                         int stride, int request)
{
  (void)rows;
  (void)columns;
  (void)stride;
  Fit *fit = state;
  set_values(fit->model, values);
  if (request == 1)
    evaluate(fit, fit->model, 1, residuals);
  else if (request == 2)
    differentiate(fit, residuals, jacobian);
  return 0;
}

/* Returns the norm of the residuals. */
static double descend(Fit *fit, int steps, bool estimate_uncertainty)
{
  int columns = fit->model->count, rows = residual_count(fit), evaluations, jacobians, pivots[MOST_UNKNOWNS];
  double values[MOST_UNKNOWNS], scales[MOST_UNKNOWNS], work[4][MOST_UNKNOWNS];
  double *residuals = xcalloc((size_t)rows * ((size_t)columns + 2), sizeof *residuals),
         *jacobian = residuals + 2 * rows;
  for (int j = 0; j < columns; j++) {
    values[j] = fit->model->unknowns[j].value;
    scales[j] = 1;
  }
  /* The logarithms share one scale, and the first step changes them by a factor of a few. */
  lmder(serve_minpack, fit, rows, columns, values, residuals, jacobian, rows, TOLERANCE, 1e-6, 0, steps, scales, 2,
        2 / enorm(columns, values), 0, &evaluations, &jacobians, pivots, work[0], work[1], work[2], work[3],
        residuals + rows);
  set_values(fit->model, values);
  double norm = enorm(rows, residuals), scatter = fmax(norm / sqrt((double)fit->measured->count), ERROR_SCALE / 2);
  covar(columns, jacobian, rows, pivots, 1e-12, work[0]);
  for (int j = 0; estimate_uncertainty && j < columns; j++) {
    /* What the first guess adds to the certainty is not the measurements' doing. */
    double certainty = fmax(1 / jacobian[j * rows + j] - GUESS_WEIGHT * GUESS_WEIGHT, 1e-12);
    fit->model->unknowns[j].uncertainty = fit->sensitive[j] ? scatter / sqrt(certainty) : INFINITY;
  }
  free(residuals);
  return norm;
}

/* Each candidate gets a few steps of its own from the same start; the best is kept. */
static void choose_switch(Fit *fit, Switch which, const double *candidates, int count)
{
  Model *model = fit->model, start = *model, best = *model;
  double least = INFINITY;
  for (int i = 0; i < count; i++) {
    *model = start;
    model->switches[which] = candidates[i];
    if (which == SWITCH_EAGER)
      model->switches[SWITCH_DETACHED] = candidates[i];
    double norm = descend(fit, TRIAL_STEPS, false);
    if (norm < least * (1 - 10 * TOLERANCE)) {
      least = norm;
      best = *model;
    }
  }
  *model = best;
}

/* The likeliest comes first, so that it stays where the data does not tell. */
static int by_distance_from_usual(const void *a, const void *b)
{
  const double usual = 12 << 10;
  double left = fabs(log(*(const double *)a / usual)), right = fabs(log(*(const double *)b / usual));
  return (left > right) - (left < right);
}

static void choose_switches(Fit *fit)
{
  Model *model = fit->model;
  double candidates[MOST_MODEL_PIECES] = {16 << 10};
  int count = model->piece_count == 1;
  for (int piece = 1; piece < model->piece_count; piece++)
    if (model->found_breakpoints || model->thresholds[piece] >= 1024)
      candidates[count++] = model->thresholds[piece] + 1;
  qsort(candidates, (size_t)count, sizeof *candidates, by_distance_from_usual);
  choose_switch(fit, SWITCH_EAGER, candidates, count);

  count = 0;
  for (int piece = 1; piece < model->piece_count; piece++)
    if (model->thresholds[piece] + 1 >= model->switches[SWITCH_EAGER])
      candidates[count++] = model->thresholds[piece] + 1;
  if (measurements_include(fit->measured, "send") && count > 1)
    choose_switch(fit, SWITCH_DETACHED, candidates, count);
  if (measurements_include(fit->measured, "touch"))
    choose_switch(fit, SWITCH_FRESH, (const double[]){32 << 20, 4 << 20, 128 << 10}, 3);
}

void fit_model(Model *model, const Points *measured, const Study *study)
{
  Fit fit = {.model = model, .measured = measured, .study = study};
  choose_switches(&fit);
  descend(&fit, FINAL_STEPS, true);
  for (Unknown *unknown = model->unknowns; unknown < model->unknowns + model->count; unknown++)
    if (unknown->follows && fabs(unknown->value - unknown[-1].value) < ALIKE && !model->found_breakpoints)
      unknown->value = unknown[-1].value;
}
