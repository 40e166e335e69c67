/* sluice algorithms: the catalogue, for people, for scripts and for docs/catalogue.md. */
#include "sluice/study/study.h"
#include "sluice/subcommand.h"
#include "smpi/colls/select/rules.h"

#include <stdio.h>

static const char usage[] = "Usage: sluice algorithms [--names | --markdown] [COLLECTIVE...]\n"
                            "       sluice algorithms --rules SELECTOR\n"
                            "List the collective algorithms.\n\n"
                            "  --names           print only COLLECTIVE:NAME, one a line\n"
                            "  --markdown        print tables in Markdown\n"
                            "  --rules SELECTOR  print a selector's rules, as a start for your own";

typedef enum { STYLE_TEXT, STYLE_NAMES, STYLE_MARKDOWN } Style;

static void print_notes(const CollectiveRow *row, const Algorithm *algorithm)
{
  if (algorithm->segment_bytes == UNSEGMENTED)
    printf("; segments on request");
  else if (algorithm->segment_bytes)
    printf("; segment %ld", algorithm->segment_bytes);
  if (algorithm->radix == INT_MAX)
    printf("; radix on request");
  else if (algorithm->radix)
    printf("; radix %d", algorithm->radix);
  const char *separator = "; needs ";
  for (unsigned need = 1; need <= algorithm->needs; need *= 2) {
    if (algorithm->needs & need) {
      printf("%s%s", separator, registry_need_text(need));
      separator = " and ";
    }
  }
  if (algorithm->needs || algorithm->lacks || algorithm->fallback)
    printf("%s `%s`", algorithm->needs ? ", or else" : "; where it cannot apply,",
           algorithm->fallback ? algorithm->fallback : row->algorithms->name);
}

static void print_collective(const CollectiveRow *row, Style style)
{
  if (style != STYLE_NAMES)
    printf(style == STYLE_TEXT ? "%s\n" : "## %s\n\n| Name | Algorithm |\n|---|---|\n", row->name);
  for (const Algorithm *algorithm = row->algorithms; algorithm->name; algorithm++) {
    if (style == STYLE_NAMES) {
      printf("%s:%s\n", row->name, algorithm->name);
      continue;
    }
    printf(style == STYLE_TEXT ? "  %-32s %s" : "| `%s` | %s", algorithm->name, algorithm->description);
    print_notes(row, algorithm);
    puts(style == STYLE_TEXT ? "" : " |");
  }
  if (style != STYLE_NAMES)
    puts("");
}

static void print_selectors(Style style)
{
  puts(style == STYLE_TEXT ? "selectors, for any collective" : "## Selectors\n\n| Name | Choice |\n|---|---|");
  for (const Selector *selector = selectors; selector->name; selector++)
    printf(style == STYLE_TEXT ? "  %-32s %s\n" : "| `%s` | %s |\n", selector->name, selector->description);
}

static int print_rules(const char *name)
{
  for (const Selector *selector = selectors; selector->name; selector++)
    if (selector->text && strcmp(selector->name, name) == 0)
      return fputs(selector->text, stdout) < 0;
  fatal("no selector '%s' is made of rules; 'sluice algorithms' lists the selectors", name);
}

static int list_algorithms(int argc, char **argv)
{
  if (argc == 3 && strcmp(argv[1], "--rules") == 0)
    return print_rules(argv[2]);
  Style style = STYLE_TEXT;
  unsigned wanted = 0;
  for (int i = 1; i < argc; i++) {
    if (strcmp(argv[i], "--names") == 0) {
      style = STYLE_NAMES;
    } else if (strcmp(argv[i], "--markdown") == 0) {
      style = STYLE_MARKDOWN;
    } else if (*argv[i] == '-') {
      puts(usage);
      return strcmp(argv[i], "--help") != 0;
    } else {
      wanted |= 1U << collective_in_either_form(argv[i]);
    }
  }
  if (style == STYLE_MARKDOWN && !wanted)
    puts("# The catalogue of algorithms\n\nThis page is the output of `sluice algorithms --markdown`. "
         "[Collective algorithms](algorithms.md) tells how to choose one.\n");
  for (int collective = 0; collective < COLLECTIVE_COUNT; collective++)
    if (!wanted || wanted & 1U << collective)
      print_collective(&collective_table[collective], style);
  if (style != STYLE_NAMES && !wanted)
    print_selectors(style);
  return 0;
}

SUBCOMMAND("algorithms", "list the collective algorithms and selectors", list_algorithms)
