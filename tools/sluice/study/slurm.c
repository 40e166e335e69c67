#include "sluice/study/slurm.h"

#include "base/diag.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Slurm's default limit on the size of an array. Beyond it, an element runs several tasks in turn. */
enum { MOST_ELEMENTS = 1000 };

static void write_task(FILE *script, const Runner *runner, const Task *task, size_t element)
{
  char *record = runner_record_path(runner, task, "");
  Command line = {0};
  VECTOR_PUSH(line, record);
  VECTOR_FOR_EACH (word, task->command)
    VECTOR_PUSH(line, *word);
  fprintf(script, "run %zu ", element);
  command_print(&line, script);
  VECTOR_FREE(line);
  free(record);
}

static size_t write_script(const char *path, const Runner *runner, const Batch *batch)
{
  FILE *script = fopen(path, "we");
  if (!script)
    fatal("cannot write '%s': %s", path, strerror(errno));
  fputs("#!/bin/sh\n"
        "run() {\n"
        "  [ \"$1\" = \"$SLURM_ARRAY_TASK_ID\" ] || return 0\n"
        "  record=$2\n"
        "  shift 2\n"
        "  \"$@\" </dev/null >\"$record.part\" 2>&1 && mv -- \"$record.part\" \"$record.out\"\n"
        "  return 0\n"
        "}\n",
        script);
  size_t count = 0;
  VECTOR_FOR_EACH (task, *batch)
    if (!task->output)
      write_task(script, runner, task, count++ % MOST_ELEMENTS);
  if (fclose(script) != 0)
    fatal("cannot write '%s': %s", path, strerror(errno));
  return LESSER(count, MOST_ELEMENTS);
}

void slurm_run(const Runner *runner, const Batch *batch)
{
  char *path = xformat("%s/array.sh", runner->folder);
  size_t elements = write_script(path, runner, batch);
  if (elements) {
    char *array = xformat("--array=0-%zu", elements - 1);
    Command sbatch = {0};
    command_add_words(&sbatch, "sbatch --wait --quiet --job-name=sluice --output=/dev/null");
    VECTOR_PUSH(sbatch, array);
    command_add_words(&sbatch, runner->slurm);
    VECTOR_PUSH(sbatch, "--");
    VECTOR_PUSH(sbatch, path);
    VECTOR_PUSH(sbatch, NULL);
    inform("waiting for a Slurm array of %zu jobs", elements);
    pid_t child;
    int status, error = posix_spawnp(&child, "sbatch", NULL, NULL, (char *const *)sbatch.items, environ);
    if (error)
      fatal("cannot run sbatch: %s", strerror(error));
    if (waitpid(child, &status, 0) < 0 || status != 0)
      warning("sbatch did not end well; the runs that it left undone count as failed");
    VECTOR_FREE(sbatch);
    free(array);
  }
  unlink(path);
  free(path);
}
