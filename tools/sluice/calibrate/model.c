#include "sluice/calibrate/model.h"

#include "base/settings.h"
#include "sluice/calibrate/breakpoints.h"
#include "sluice/study/grid.h"

#include <math.h>
#include <string.h>

#define HEADROOM 1.1 /* of the wire over the fastest message that was timed */
#define NEAR 1.25    /* thresholds within this ratio are taken for the same */

enum { ENVELOPE_BYTES = 16, LADDER_FIRST = 128, LADDER_STEP = 4, LADDER_LAST = 128 << 10 };

static const struct {
  const char *description;
  SettingId setting;
  double guess; /* of those that are one setting each */
} terms[TERM_COUNT] = {
    [TERM_LATENCY] = {"latency factor", SETTING_ID_latency_factor, 0},
    [TERM_BANDWIDTH] = {"bandwidth factor", SETTING_ID_bandwidth_factor, 0},
    [TERM_SEND] = {"send overhead", SETTING_ID_send_overhead, 0},
    [TERM_SEND_PER_BYTE] = {"send overhead a byte", SETTING_ID_send_overhead, 0},
    [TERM_ISEND] = {"isend overhead", SETTING_ID_isend_overhead, 0},
    [TERM_ISEND_PER_BYTE] = {"isend overhead a byte", SETTING_ID_isend_overhead, 0},
    [TERM_RECEIVE] = {"receive overhead", SETTING_ID_receive_overhead, 0},
    [TERM_RECEIVE_PER_BYTE] = {"receive overhead a byte", SETTING_ID_receive_overhead, 0},
    [TERM_COPY] = {"copy rate", SETTING_ID_copy_bandwidth, 10e9},
    [TERM_CACHED_COPY] = {"copy rate in cache", SETTING_ID_cached_copy_bandwidth, 25e9},
    [TERM_REDUCE] = {"reduction rate", SETTING_ID_reduce_bandwidth, 8e9},
    [TERM_CACHED_REDUCE] = {"reduction rate in cache", SETTING_ID_cached_reduce_bandwidth, 20e9},
    [TERM_CACHE] = {"cache size", SETTING_ID_cache_bytes, 1 << 20},
    [TERM_FIRST_TOUCH] = {"first-touch rate", SETTING_ID_first_touch_bandwidth, 4e9},
    [TERM_SMALL_PAGES] = {"first-touch rate of small pages", SETTING_ID_small_page_bandwidth, 3e9},
    [TERM_CALL] = {"overhead of a collective call", SETTING_ID_collective_overhead, 5e-7},
    [TERM_MEMORY] = {"memory bandwidth of a host", SETTING_ID_memory_bandwidth, 50e9},
    [TERM_TEST] = {"time of a failed test", SETTING_ID_test_delay, 3e-7},
    [TERM_PROBE] = {"time of a failed probe", SETTING_ID_probe_delay, 3e-7},
};

/* The measurements of one operation whose sizes lie above `low` and up to `high`. They are adjacent. */
static Points select_points(const Points *measured, const char *operation, double low, double high)
{
  Points found = {0};
  VECTOR_FOR_EACH (point, *measured) {
    if (strcmp(point->operation, operation) == 0 && (double)point->bytes > low && (double)point->bytes <= high) {
      found.items = found.count ? found.items : point;
      found.count++;
    }
  }
  return found;
}

bool measurements_include(const Points *measured, const char *operation)
{
  return select_points(measured, operation, -1, INFINITY).count > 0;
}

static void add_unknown(Model *model, Term term, int piece, double guess)
{
  model->unknowns[model->count++] = (Unknown){term, piece, log(guess), log(guess), INFINITY, .follows = piece > 0};
}

static double piece_end(const Model *model, int piece)
{
  return piece + 1 < model->piece_count ? model->thresholds[piece + 1] : INFINITY;
}

/* Between ranks 0 and 1. */
static LinkTraits reference_route(const Job *job)
{
  Route route = {0};
  platform_route(job->platform, job_host(job, 0), job_host(job, 1), &route);
  LinkTraits whole = {.bandwidth = INFINITY, .latency = route.latency};
  VECTOR_FOR_EACH (id, route.links) {
    LinkTraits link = platform_link(job->platform, *id);
    whole.latency += link.latency;
    whole.bandwidth = fmin(whole.bandwidth, link.bandwidth);
  }
  VECTOR_FREE(route.links);
  if (whole.latency <= 0)
    fatal("the route between the first two ranks has no latency, so no factor can fit it; give its links one");
  return whole;
}

/* A threshold is added unless it leaves a piece with too few round trips, as one found twice would. */
static void add_threshold(Model *model, double threshold, const Points *measured)
{
  int at = model->piece_count;
  while (model->thresholds[at - 1] > threshold)
    at--;
  if (model->piece_count == MOST_MODEL_PIECES ||
      select_points(measured, "pingpong", model->thresholds[at - 1], threshold).count < LEAST_IN_A_PIECE ||
      select_points(measured, "pingpong", threshold, piece_end(model, at - 1)).count < LEAST_IN_A_PIECE ||
      threshold < NEAR * model->thresholds[at - 1] || NEAR * threshold > piece_end(model, at - 1))
    return;
  memmove(&model->thresholds[at + 1], &model->thresholds[at], (size_t)(model->piece_count++ - at) * sizeof(double));
  model->thresholds[at] = threshold;
}

/* The time in a send shows the changes of protocol most sharply, so it comes first. */
static void find_thresholds(Model *model, const Points *measured)
{
  static const char *const operations[] = {"send", "pingpong"};
  for (size_t i = 0; i < LENGTH(operations); i++) {
    Points series = select_points(measured, operations[i], -1, INFINITY);
    if (series.count < LEAST_SIZES_FOR_BREAKPOINTS)
      continue;
    Piecewise lines = breakpoints_find(series.items, series.count);
    for (size_t k = lines.count; k-- > 1;)
      add_threshold(model, lines.items[k].threshold, measured);
    VECTOR_FREE(lines);
  }
}

/* Without round trips to find them in, the latency may step at each rung of a ladder, and the bandwidth is one. */
static void add_ladder(Model *model)
{
  for (int threshold = LADDER_FIRST; threshold <= LADDER_LAST; threshold *= LADDER_STEP)
    model->thresholds[model->piece_count++] = threshold;
  for (int piece = 0; piece < model->piece_count; piece++)
    add_unknown(model, TERM_LATENCY, piece, 1);
  add_unknown(model, TERM_BANDWIDTH, 0, 0.9);
}

static void add_network(Model *model, const Points *measured, LinkTraits route)
{
  model->thresholds[model->piece_count++] = -1;
  model->found_breakpoints = select_points(measured, "pingpong", -1, INFINITY).count >= LEAST_SIZES_FOR_BREAKPOINTS;
  if (!model->found_breakpoints) {
    add_ladder(model);
    return;
  }
  find_thresholds(model, measured);
  Piece lines[MOST_MODEL_PIECES];
  for (int piece = 0; piece < model->piece_count; piece++) {
    Points trips = select_points(measured, "pingpong", model->thresholds[piece], piece_end(model, piece));
    lines[piece] = line_through(trips.items, trips.count);
    double latency = fmax(lines[piece].constant, trips.items->seconds / 10);
    add_unknown(model, TERM_LATENCY, piece, 0.7 * latency / route.latency);
  }
  for (int piece = 0; piece < model->piece_count; piece++)
    add_unknown(model, TERM_BANDWIDTH, piece, fmin(1 / (lines[piece].slope * route.bandwidth), 1e3));
}

/* Left free, the fit would move the time of long messages into overheads, and let flows outrun their links. A skeleton
 * may understate its bandwidth, though. */
static void bound_bandwidths(Model *model, const Points *measured, LinkTraits route)
{
  double fastest = route.bandwidth;
  VECTOR_FOR_EACH (point, *measured)
    if (strcmp(point->operation, "pingpong") == 0 || strcmp(point->operation, "stream") == 0)
      fastest = fmax(fastest, HEADROOM * (double)point->bytes / point->seconds);
  for (Unknown *unknown = model->unknowns; unknown < model->unknowns + model->count; unknown++) {
    if (unknown->term == TERM_BANDWIDTH) {
      unknown->most = log(fastest / route.bandwidth);
      unknown->guess = unknown->value = fmin(unknown->guess, unknown->most);
    }
  }
}

/* With timings of the call itself, it has a line for each piece; without, one line. */
static void add_overhead(Model *model, Term term, const Points *measured, const char *operation, LinkTraits route)
{
  int pieces = measurements_include(measured, operation) ? model->piece_count : 1;
  Piece lines[MOST_MODEL_PIECES], least = {0, 0.2 * exp(model->unknowns->guess) * route.latency, 1e-12};
  for (int piece = 0; piece < pieces; piece++) {
    Points timed = select_points(measured, operation, model->thresholds[piece], piece_end(model, piece));
    lines[piece] = timed.count ? line_through(timed.items, timed.count) : (Piece){.slope = 3e-11};
  }
  for (int piece = 0; piece < pieces; piece++)
    add_unknown(model, term, piece, fmax(lines[piece].constant, least.constant));
  for (int piece = 0; piece < pieces; piece++)
    add_unknown(model, term + 1, piece, fmax(lines[piece].slope, least.slope));
}

Model model_create(const Points *measured, const Job *job)
{
  Model model = {.switches = {[SWITCH_FRESH] = (double)settings.fresh_scratch_bytes}};
  LinkTraits route = reference_route(job);
  add_network(&model, measured, route);
  if (model.found_breakpoints)
    bound_bandwidths(&model, measured, route);
  add_overhead(&model, TERM_SEND, measured, "send", route);
  if (measurements_include(measured, "isend"))
    add_overhead(&model, TERM_ISEND, measured, "isend", route);
  add_overhead(&model, TERM_RECEIVE, measured, "recv", route);
  bool shares_a_host = job->rank_count > 2 && job_host(job, 0) == job_host(job, 1);
  for (Term term = TERM_COPY; term < TERM_COUNT; term++)
    if (term != TERM_MEMORY || shares_a_host)
      add_unknown(&model, term, 0, terms[term].guess);
  return model;
}

/* The term's unknown for that piece, or its only one; NULL when it has none. */
static const Unknown *find_unknown(const Model *model, Term term, int piece)
{
  const Unknown *found = NULL;
  for (const Unknown *unknown = model->unknowns; unknown < model->unknowns + model->count; unknown++)
    if (unknown->term == term && unknown->piece <= piece)
      found = unknown;
  return found;
}

static double value_of(const Model *model, Term term, int piece)
{
  return exp(find_unknown(model, term, piece)->value);
}

/* An overhead that nothing measured is none. With no timings of its own, an isend costs what a send does, but copies
 * no message that has to wait for its receiver. */
static Piece piece_of(const Model *model, Term term, int piece)
{
  if (term == TERM_LATENCY || term == TERM_BANDWIDTH)
    return (Piece){piece ? model->thresholds[piece] + ENVELOPE_BYTES : 0, value_of(model, term, piece), 0};
  bool borrowed = !find_unknown(model, term, piece);
  const Unknown *constant = find_unknown(model, borrowed ? TERM_SEND : term, piece);
  const Unknown *slope = find_unknown(model, (borrowed ? TERM_SEND : term) + 1, piece);
  bool copies = !borrowed || model->thresholds[piece] + 1 < model->switches[SWITCH_DETACHED];
  return (Piece){fmax(model->thresholds[piece], 0), isinf(constant->uncertainty) ? 0 : exp(constant->value),
                 isinf(slope->uncertainty) || !copies ? 0 : exp(slope->value)};
}

static char *curve_setting(const Model *model, Term term)
{
  char *text;
  size_t length;
  FILE *stream = open_memstream(&text, &length);
  fprintf(stream, "%s:", setting_table[terms[term].setting].name);
  Piece former = {.constant = -1};
  for (int i = 0; i < model->piece_count; i++) {
    Piece piece = piece_of(model, term, i);
    if (piece.constant == former.constant && piece.slope == former.slope)
      continue;
    fprintf(stream, "%s%.0f:%.6g", i ? ";" : "", piece.threshold, piece.constant);
    if (term >= TERM_SEND)
      fprintf(stream, ":%.6g", piece.slope);
    former = piece;
  }
  fclose(stream);
  return text;
}

static void assign(Texts *assignments, SettingId setting, double value)
{
  const Setting *row = &setting_table[setting];
  VECTOR_PUSH(*assignments, xformat(row->form == FORM_SIZE ? "%s:%.0f" : "%s:%.6g", row->name, value));
}

void model_settings(const Model *model, Texts *assignments)
{
  static const Term curves[] = {TERM_LATENCY, TERM_BANDWIDTH, TERM_SEND, TERM_ISEND, TERM_RECEIVE};
  for (size_t i = 0; i < LENGTH(curves); i++)
    VECTOR_PUSH(*assignments, curve_setting(model, curves[i]));
  assign(assignments, SETTING_ID_eager_threshold, model->switches[SWITCH_EAGER]);
  assign(assignments, SETTING_ID_detached_threshold, model->switches[SWITCH_DETACHED]);
  for (const Unknown *unknown = model->unknowns; unknown < model->unknowns + model->count; unknown++) {
    if (unknown->term < TERM_COPY || isinf(unknown->uncertainty))
      continue;
    assign(assignments, terms[unknown->term].setting, exp(unknown->value));
    if (unknown->term == TERM_FIRST_TOUCH)
      assign(assignments, SETTING_ID_fresh_scratch_bytes, model->switches[SWITCH_FRESH]);
  }
}

char *model_describe(const Model *model, const Unknown *unknown)
{
  char size[FIGURE_BYTES];
  const char *description = terms[unknown->term].description;
  if (unknown->piece)
    return xformat("%s above %s", description, format_bytes(model->thresholds[unknown->piece], size));
  if (unknown + 1 < model->unknowns + model->count && unknown[1].follows)
    return xformat("%s up to %s", description, format_bytes(model->thresholds[1], size));
  return xstrdup(description);
}
