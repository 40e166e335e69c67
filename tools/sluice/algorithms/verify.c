/* sluice verify: checks that algorithms give right results. */
#include "base/text.h"
#include "sluice/algorithms/check.h"
#include "sluice/study/study.h"
#include "sluice/subcommand.h"
#include "smpi/colls/select/rules.h"

#include <stdio.h>

static const char usage[] =
    "Usage: sluice verify [--quick | --small] [--ranks N] [COLLECTIVE[:NAME] | FILE.so]...\n"
    "Check that collective algorithms give right results: those named, those in a file of your own, or all.\n"
    "Each runs on 1, 2, 3, 6, 7, 8, 16 and 33 ranks, placed in four ways.\n\n"
    "  --quick    run only on 7 and 8 ranks, with small data\n"
    "  --small    leave out the runs with large data\n"
    "  --ranks N  run on this number of ranks; may be repeated";

static const char *const placement_names[] = {"one a host", "unevenly placed", "two a host", "dealt to three hosts"};

static VECTOR(Subject) subjects;
static VECTOR(Setup) setups;

static void add_setups(int ranks, bool small)
{
  for (Placement placement = ONE_A_HOST; placement <= (ranks > 1 ? ROUND_ROBIN : ONE_A_HOST); placement++) {
    VECTOR_PUSH(setups, (Setup){ranks, placement, 1 + (ranks + (int)placement) % 4});
    if (!small && placement <= UNEVEN)
      VECTOR_PUSH(setups, (Setup){ranks, placement, 0});
  }
}

static void add_collective(Collective collective)
{
  const CollectiveRow *row = &collective_table[collective];
  for (const Algorithm *algorithm = row->algorithms; algorithm->name; algorithm++)
    VECTOR_PUSH(subjects, (Subject){row->name, algorithm->name, NULL});
  for (const Selector *selector = selectors; selector->name; selector++)
    if (selector->text)
      VECTOR_PUSH(subjects, (Subject){row->name, selector->name, NULL});
}

/* Only the runtime can load the file, and it tells what it finds there. */
static void add_library(const char *path)
{
  char *output, *marker = xformat("%s adds ", path);
  if (!verify_run((Subject){"barrier", "ompi", path}, (Setup){1, ONE_A_HOST, 2}, &output)) {
    fputs(output, stderr);
    terminate(1);
  }
  for (const char *next = output; (next = strstr(next, marker));) {
    next += strlen(marker);
    const char *name = strchr(next, ':') + 1;
    VECTOR_PUSH(subjects,
                (Subject){xstrndup(next, (size_t)(name - 1 - next)), xstrndup(name, strcspn(name, "\n")), path});
  }
  free(marker);
  free(output);
}

static void add_subjects(char *word)
{
  if (strpbrk(word, "./")) {
    add_library(word);
    return;
  }
  char *name = word;
  Collective collective = collective_in_either_form(strsep(&name, ":"));
  if (!name) {
    add_collective(collective);
    return;
  }
  rule_for(collective, name, (Place){0});
  VECTOR_PUSH(subjects, (Subject){collective_table[collective].name, name, NULL});
}

/* It stops at the first failure. */
static bool verify(Subject subject)
{
  VECTOR_FOR_EACH (setup, setups) {
    char *output;
    bool passed = verify_run(subject, *setup, &output);
    if (!passed) {
      printf("FAILED %s:%s on %d ranks, %s", subject.collective, subject.algorithm, setup->ranks,
             placement_names[setup->placement]);
      printf(setup->stress_radix ? ", with short segments, radix %d and no buffering\n" : "\n", setup->stress_radix);
    }
    for (char *rest = output, *line; !passed && (line = strsep(&rest, "\n"));)
      if (*line && !text_after(line, "ok "))
        printf("  %s\n", line);
    free(output);
    if (!passed)
      return false;
  }
  return true;
}

static int verify_all(int argc, char **argv)
{
  static const int usual_ranks[] = {1, 2, 3, 6, 7, 8, 16, 33};
  VECTOR(int) ranks = {0};
  bool quick = false, small = false, named = false;
  for (int i = 1; i < argc; i++) {
    long long count;
    if (strcmp(argv[i], "--quick") == 0) {
      quick = small = true;
    } else if (strcmp(argv[i], "--small") == 0) {
      small = true;
    } else if (strcmp(argv[i], "--ranks") == 0) {
      if (++i == argc || !text_to_integer(argv[i], 1, 4096, &count))
        fatal("--ranks takes a number from 1 to 4096");
      VECTOR_PUSH(ranks, (int)count);
    } else if (*argv[i] == '-') {
      puts(usage);
      terminate(strcmp(argv[i], "--help") != 0);
    } else {
      add_subjects(argv[i]);
      named = true;
    }
  }
  for (Collective collective = 0; !named && collective < COLLECTIVE_COUNT; collective++)
    add_collective(collective);
  VECTOR_FOR_EACH (count, ranks)
    add_setups(*count, small);
  for (size_t i = 0; !ranks.count && !quick && i < LENGTH(usual_ranks); i++)
    add_setups(usual_ranks[i], small);
  if (!setups.count) {
    VECTOR_PUSH(setups, (Setup){7, UNEVEN, 3});
    VECTOR_PUSH(setups, (Setup){8, PAIRS, 2});
  }
  VECTOR_FREE(ranks);
  size_t failures = 0;
  VECTOR_FOR_EACH (subject, subjects)
    failures += !verify(*subject);
  printf("%zu of %zu passed, with %zu runs each\n", subjects.count - failures, subjects.count, setups.count);
  return failures > 0;
}

SUBCOMMAND("verify", "check that collective algorithms give right results", verify_all)
