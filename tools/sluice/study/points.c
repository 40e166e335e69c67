#include "sluice/study/points.h"

#include "base/text.h"
#include "common/installation.h"
#include "smpi/colls/registry.h"

#include <math.h>

enum { MOST_IN_A_RUN = 4096, SMALL_TRAFFIC = 64 << 20 };

char *variant_label(Variant variant)
{
  char segment[32] = "", radix[32] = "";
  if (variant.segment)
    snprintf(segment, sizeof segment, "/segment=%ld", variant.segment);
  if (variant.radix)
    snprintf(radix, sizeof radix, "/radix=%d", variant.radix);
  return xformat("%s%s%s", variant.name ? variant.name : "default", segment, radix);
}

bool variant_parse(const char *label, Variant *variant)
{
  char *rest = xstrdup(label);
  *variant = (Variant){.name = strsep(&rest, "/")};
  for (const char *part, *number; (part = strsep(&rest, "/"));) {
    long long value;
    if ((number = text_after(part, "segment=")) && text_to_integer(number, 1, UNSEGMENTED, &value))
      variant->segment = value;
    else if ((number = text_after(part, "radix=")) && text_to_integer(number, 1, INT32_MAX, &value))
      variant->radix = (int)value;
    else
      return false;
  }
  return *variant->name;
}

Task machine_task(const Machine *machine, int ranks)
{
  Task task = {0};
  VECTOR_PUSH(task.command, installation_path("bin/smpirun"));
  if (ranks)
    VECTOR_PUSH(task.command, xformat("-np=%d", ranks));
  if (machine->platform)
    VECTOR_PUSH(task.command, xformat("-platform=%s", machine->platform));
  if (machine->hostfile)
    VECTOR_PUSH(task.command, xformat("-hostfile=%s", machine->hostfile));
  VECTOR_FOR_EACH (setting, machine->settings)
    VECTOR_PUSH(task.command, xformat("--cfg=%s", *setting));
  return task;
}

static bool same_variant(const Point *a, const Point *b)
{
  return a->operation == b->operation && a->variant.name == b->variant.name &&
         a->variant.segment == b->variant.segment && a->variant.radix == b->variant.radix;
}

/* How many points, from `first` on, share a run. */
static size_t run_length(const Points *points, size_t first, bool isolate)
{
  const Point *lead = &points->items[first];
  size_t length = 1;
  for (; first + length < points->count && length < MOST_IN_A_RUN; length++) {
    const Point *point = lead + length;
    if (point->ranks != lead->ranks ||
        (isolate && (!same_variant(lead, point) || GREATER(point->bytes, lead->bytes) > SMALL_TRAFFIC / lead->ranks)))
      break;
  }
  return length;
}

static char *describe(const Point *lead, size_t length)
{
  char *variant = variant_label(lead->variant);
  char *label = xformat("%s %s on %d ranks, %s%ld bytes,", lead->operation, variant, lead->ranks,
                        length > 1 ? "from " : "", lead->bytes);
  free(variant);
  return label;
}

void points_plan(const Points *points, const Machine *machine, Scenario scenario, bool isolate, Batch *batch)
{
  for (size_t first = 0, length; first < points->count; first += length) {
    const Point *lead = &points->items[first];
    length = run_length(points, first, isolate);
    Task task = machine_task(machine, lead->ranks);
    task.label = describe(lead, length);
    VECTOR_PUSH(task.command, xstrdup("--cfg=smpi/simulate-computation:no"));
    VECTOR_PUSH(task.command, installation_path("lib/sluice/probe"));
    VECTOR_PUSH(task.command, xformat("%d,%a,%a,%a", scenario.root, scenario.late_share, scenario.late_seconds,
                                      scenario.work_seconds));
    for (const Point *point = lead; point < lead + length; point++)
      VECTOR_PUSH(task.command,
                  xformat("%s,%s,%ld,%d,%ld", point->operation, point->variant.name ? point->variant.name : "-",
                          point->variant.segment, point->variant.radix, point->bytes));
    VECTOR_PUSH(*batch, task);
  }
}

/* A selector's name is no algorithm's, and whatever it picks is its own choice. */
static bool was_substituted(const Point *point, const char *ran)
{
  return point->variant.name && registry_find(collective_named(point->operation, &(bool){0}), point->variant.name) &&
         strcmp(ran, "-") != 0 && strcmp(ran, point->variant.name) != 0;
}

static const char *read_result(const char *output, Point *point, Scenario scenario)
{
  double slowest, mean;
  char ran[128];
  point->seconds = NAN;
  const char *line = output ? strstr(output, "probe ") : NULL;
  if (!line)
    return NULL;
  char *copy = xstrndup(line, strcspn(line, "\n"));
  if (sscanf(copy, "probe %lf %lf %127s", &slowest, &mean, ran) == 3) {
    point->seconds = scenario.mean ? mean : slowest;
    point->substituted = was_substituted(point, ran);
  }
  free(copy);
  return line + 1;
}

const Task *points_collect(Points *points, Scenario scenario, bool isolate, const Task *tasks)
{
  for (size_t first = 0, length; first < points->count; first += length, tasks++) {
    const char *output = tasks->output;
    length = run_length(points, first, isolate);
    for (size_t i = first; i < first + length; i++)
      output = read_result(output, &points->items[i], scenario);
  }
  return tasks;
}
