/* sluice tune: searches a library's algorithms and their parameters, and writes the winners as its rules. */
#include "base/text.h"
#include "common/files.h"
#include "sluice/study/contest.h"
#include "sluice/study/export.h"
#include "sluice/subcommand.h"

#include <math.h>

static const char usage[] = "sluice tune --format ompi|mpich|sluice --output FILE [OPTION]...\n"
                            "Find the best algorithm for each collective, rank count and size, and write a rules file.";

/* A rule changes only for a gain above this ratio, which keeps the file short. */
#define WORTHWHILE 1.02

/* Sums of logarithms of what the default takes over what the rules take. */
typedef struct {
  double sum, largest;
  int count;
} Gain;

static const Export *find_export(const char *name)
{
  static const Export *const exports[] = {&ompi_export, &mpich_export, &sluice_export};
  Nearest nearest = {.typed = name};
  for (size_t i = 0; i < LENGTH(exports); i++) {
    if (strcmp(name, exports[i]->name) == 0)
      return exports[i];
    nearest_offer(&nearest, exports[i]->name);
  }
  fatal("unknown format '%s'; the nearest is '%s'", name, nearest.best);
}

static void default_numbers(Numbers *numbers, int64_t first, int64_t factor, int64_t last)
{
  if (!numbers->count)
    for (int64_t number = first; number <= last; number *= factor)
      VECTOR_PUSH(*numbers, number);
}

static Contest create_contest(Collective collective, const Study *study, const Export *export)
{
  Contest contest = contest_create(collective);
  const Numbers none = {0};
  for (const Algorithm *row = collective_table[collective].algorithms; row->name; row++)
    if (export->offers(collective, row, study->plain_calls))
      contest_enter(&contest, row->name, export->takes_segment(row) ? &study->segments : &none,
                    export->takes_radix(row) ? &study->radices : &none);
  if (collective == COLLECTIVE_barrier)
    VECTOR_PUSH(contest.sizes, 0);
  for (size_t i = 0; collective != COLLECTIVE_barrier && i < study->sizes.count; i++)
    VECTOR_PUSH(contest.sizes, study->sizes.items[i]);
  return contest;
}

/* Over the sizes from `first` up to `end`, as a sum of logarithms; infinite where it does not apply. */
static double cost(const Grid *grid, size_t series, size_t first, size_t end)
{
  double sum = 0;
  for (size_t x = first; x < end; x++)
    sum += log(fmax(*grid_cell(grid, series, x), 1e-12)) + (isnan(*grid_cell(grid, series, x)) ? INFINITY : 0);
  return sum;
}

/* The incumbent stays unless another is worth the change. -1 when none applies. */
static int choose(const Grid *grid, size_t first, size_t end, int incumbent, const Export *export)
{
  int best = -1;
  double least = INFINITY;
  for (size_t series = !export->keeps_default; series < grid->series.count; series++) {
    double seconds =
        cost(grid, series, first, end) - ((int)series == incumbent) * (double)(end - first) * log(WORTHWHILE);
    if (seconds < least - 1e-9) {
      least = seconds;
      best = (int)series;
    }
  }
  return best;
}

/* A new rule starts at the geometric middle between two sizes; at the larger, if it does not apply to the smaller. */
static int64_t rule_start(const Grid *grid, size_t series, size_t x)
{
  int64_t low = grid->axis.items[x - 1], high = grid->axis.items[x];
  if (isnan(*grid_cell(grid, series, x - 1)))
    return high;
  int64_t middle = llround(sqrt((double)low * (double)high));
  return GREATER(middle, low + 1);
}

static Decision decide(const Contest *contest, size_t index, const Study *study, const Export *export, Gain *gain)
{
  const Grid *grid = &contest->grids.items[index];
  Decision decision = {.ranks = (int)study->ranks.items[index]};
  bool by_size = export->sees_size(contest->collective, study->plain_calls);
  int incumbent = 0;
  for (size_t x = 0; x < grid->axis.count; x++) {
    int chosen = by_size ? choose(grid, x, x + 1, incumbent, export) : choose(grid, 0, grid->axis.count, 0, export);
    if (chosen < 0)
      continue;
    Variant variant = contest->variants.items[chosen];
    int64_t start = decision.choices.count ? rule_start(grid, (size_t)chosen, x) : 0;
    if (!decision.choices.count || chosen != incumbent)
      VECTOR_PUSH(decision.choices,
                  (Choice){start, chosen ? registry_find(contest->collective, variant.name) : NULL, variant});
    incumbent = chosen;
    double ratio = *grid_cell(grid, 0, x) / *grid_cell(grid, (size_t)chosen, x);
    if (ratio > 0 && isfinite(ratio))
      *gain = (Gain){gain->sum + log(ratio), fmax(gain->largest, ratio), gain->count + 1};
  }
  return decision;
}

static void add_tuning(Tunings *tunings, const Contest *contest, const Study *study, const Export *export)
{
  Tuning tuning = {.collective = contest->collective};
  Gain gain = {0};
  for (size_t i = 0; i < contest->grids.count; i++) {
    Decision decision = decide(contest, i, study, export, &gain);
    if (decision.choices.count)
      VECTOR_PUSH(tuning.decisions, decision);
  }
  if (gain.count)
    printf("  %-22s %5.2fx on average, up to %.2fx\n", collective_table[contest->collective].name,
           exp(gain.sum / gain.count), gain.largest);
  if (tuning.decisions.count)
    VECTOR_PUSH(*tunings, tuning);
}

static void print_invocation(const Study *study, const Export *export)
{
  char *absolute = realpath(study->output, NULL);
  Command command = {0};
  export->invoke(&command, absolute ? absolute : study->output);
  VECTOR_PUSH(command, "-np");
  VECTOR_PUSH(command, xformat("%ld", VECTOR_LAST(study->ranks)));
  VECTOR_PUSH(command, "./app");
  fputs("\nUse the rules with:\n  ", stdout);
  command_print(&command, stdout);
  VECTOR_FREE(command);
  free(absolute);
}

static int tune(int argc, char **argv)
{
  Study study = study_parse(argc, argv, FOR_TUNE, usage);
  if (*study.operands)
    fatal("sluice tune takes only options, not '%s'", *study.operands);
  if (!study.output)
    fatal("name the file to write with --output");
  const Export *export = find_export(study.format ? study.format : "sluice");
  if (export->selector) {
    VECTOR_PUSH(study.machine.settings, xformat("smpi/coll-selector:%s", export->selector));
    settings_assign(VECTOR_LAST(study.machine.settings), ORIGIN_COMMAND_LINE, (Place){0});
  }
  study_check_machine(&study, &study.machine);
  default_numbers(&study.sizes, 4, 4, 1 << 20);
  default_numbers(&study.segments, 8 << 10, 4, 128 << 10);
  default_numbers(&study.radices, 2, 2, 8);

  Batch batch = {0};
  VECTOR(Contest) contests = {0};
  for (Collective collective = 0; collective < COLLECTIVE_COUNT; collective++) {
    bool named = false;
    VECTOR_FOR_EACH (name, study.collectives)
      named |= collective_required(*name, (Place){0}) == collective;
    Contest contest = create_contest(collective, &study, export);
    if (named && contest.variants.count < 2)
      fatal("the %s format has no choice of algorithm for %s", export->name, collective_table[collective].name);
    if (named || (!study.collectives.count && contest.variants.count > 2)) {
      contest_plan(&contest, &study, &batch);
      VECTOR_PUSH(contests, contest);
    }
  }
  size_t failed = study_run(&study, &batch);

  printf("Predicted gain over the %s selector, across the rank counts and sizes:\n", contest_default_name());
  const Task *tasks = batch.items;
  Tunings tunings = {0};
  VECTOR_FOR_EACH (contest, contests) {
    tasks = contest_collect(contest, &study, tasks);
    add_tuning(&tunings, contest, &study, export);
  }
  if (tunings.count) {
    OutputFile file = output_open(study.output);
    export->write(file.stream, &tunings);
    output_close(&file);
    print_invocation(&study, export);
    contests_write_files(contests.items, contests.count, &study);
  }
  VECTOR_FREE(tunings);
  VECTOR_FREE(contests);
  return study_conclude(&study, &batch, failed);
}

SUBCOMMAND("tune", "write the best choices as rules for Open MPI, MPICH or smpirun", tune)
