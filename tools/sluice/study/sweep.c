/* sluice sweep: a program over a grid of rank counts, platforms and settings. */
#include "base/text.h"
#include "common/files.h"
#include "sluice/study/grid_page.h"
#include "sluice/study/program.h"
#include "sluice/subcommand.h"

#include <math.h>

static const char usage[] = "sluice sweep [OPTION]... -- PROGRAM [ARGUMENT]...\n"
                            "Run a program on each number of ranks, each --platform and each value of each --vary.";

enum { MOST_RUNS = 100000 };

/* The platform is the first factor. */
typedef struct {
  const char *name;
  Texts values;
} Factor;

typedef VECTOR(Factor) Factors;

static Factor read_variation(const char *variation)
{
  char *values = xstrdup(variation);
  Factor factor = {.name = text_trim(strsep(&values, "=:"))};
  if (!values)
    fatal("--vary cannot be '%s'; write a setting and its values, like smpi/bcast=binomial_tree,NTSL", variation);
  for (char *value; (value = strsep(&values, ","));) {
    settings_set(factor.name, value = text_trim(value), ORIGIN_COMMAND_LINE, (Place){0});
    VECTOR_PUSH(factor.values, value);
  }
  return factor;
}

/* Configurations are numbered with the last factor varying fastest. */
static const char *value_in(const Factors *factors, size_t factor, size_t configuration)
{
  for (size_t i = factors->count - 1; i > factor; i--)
    configuration /= factors->items[i].values.count;
  return factors->items[factor].values.items[configuration % factors->items[factor].values.count];
}

static const char *platform_label(const char *platform) { return platform ? platform : "built-in"; }

/* Returns its name, which tells the factors that vary. */
static char *plan_configuration(const Study *study, const Factors *factors, size_t configuration, Batch *batch)
{
  Machine machine = {value_in(factors, 0, configuration), study->machine.hostfile, {0}};
  VECTOR_FOR_EACH (setting, study->machine.settings)
    VECTOR_PUSH(machine.settings, *setting);
  bool names_platform = factors->count == 1 || factors->items[0].values.count > 1;
  char *name = xstrdup(names_platform ? platform_label(machine.platform) : "");
  for (size_t i = 1; i < factors->count; i++) {
    VECTOR_PUSH(machine.settings, xformat("%s:%s", factors->items[i].name, value_in(factors, i, configuration)));
    char *longer = xformat("%s%s%s", name, *name ? " " : "", VECTOR_LAST(machine.settings));
    free(name);
    name = longer;
  }
  program_plan(study, &machine, name, batch);
  VECTOR_FREE(machine.settings);
  return name;
}

static void write_csv(const char *path, const Factors *factors, const Grid *grid)
{
  OutputFile csv = output_open(path);
  VECTOR_FOR_EACH (factor, *factors) {
    csv_write_text(csv.stream, factor->name);
    fputc(',', csv.stream);
  }
  fputs("ranks,seconds\n", csv.stream);
  for (size_t cell = 0; cell < grid->series.count * grid->axis.count; cell++) {
    if (isnan(grid->seconds[cell]))
      continue;
    for (size_t i = 0; i < factors->count; i++) {
      csv_write_text(csv.stream, platform_label(value_in(factors, i, cell / grid->axis.count)));
      fputc(',', csv.stream);
    }
    fprintf(csv.stream, "%ld,%.9e\n", grid->axis.items[cell % grid->axis.count], grid->seconds[cell]);
  }
  output_close(&csv);
}

static int sweep(int argc, char **argv)
{
  Study study = study_parse(argc, argv, FOR_SWEEP, usage);
  if (!*study.operands)
    fatal("name the program, as in: sluice sweep --ranks 2,4,8 -- ./app");
  if (!study.platforms.count)
    VECTOR_PUSH(study.platforms, NULL);
  VECTOR_FOR_EACH (platform, study.platforms)
    study_check_machine(&study, &(Machine){*platform, study.machine.hostfile, {0}});
  Factors factors = {0};
  VECTOR_PUSH(factors, (Factor){"platform", study.platforms});
  size_t configurations = study.platforms.count;
  VECTOR_FOR_EACH (variation, study.variations) {
    VECTOR_PUSH(factors, read_variation(*variation));
    configurations *= VECTOR_LAST(factors).values.count;
    if (configurations * study.ranks.count > MOST_RUNS)
      fatal("the sweep has more than the limit of %d runs", MOST_RUNS);
  }

  Batch batch = {0};
  Grid grid = {.title = xformat("Simulated time of %s", basename(*study.operands)), .baseline = -1};
  for (size_t i = 0; i < configurations; i++)
    VECTOR_PUSH(grid.series, plan_configuration(&study, &factors, i, &batch));
  size_t failed = study_run(&study, &batch);
  program_collect(&grid, &study, batch.items);
  grid_print(&grid);
  if (study.csv)
    write_csv(study.csv, &factors, &grid);
  if (study.html)
    grids_write_page(&(Grids){&grid, 1, 1}, study.html, "Sweep", study.command_line);
  VECTOR_FREE(factors);
  return study_conclude(&study, &batch, failed);
}

SUBCOMMAND("sweep", "run a program over rank counts, platforms and settings", sweep)
