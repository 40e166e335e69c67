#include "sluice/study/slurm.h"

#include "base/diag.h"
#include "common/children.h"
#include "common/files.h"

#include <errno.h>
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

static size_t write_script(int descriptor, const Runner *runner, const Batch *batch)
{
  FILE *script = fdopen(dup(descriptor), "w");
  if (!script)
    fatal("cannot write the script for Slurm: %s", strerror(errno));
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
    fatal("cannot write the script for Slurm: %s", strerror(errno));
  return LESSER(count, MOST_ELEMENTS);
}

/* `answer` is what sbatch printed: the array's number, and perhaps ";cluster". */
static void cancel(char *answer)
{
  const char *number = strsep(&answer, ";\n"), *cluster = strsep(&answer, "\n");
  if (!*number)
    return;
  Command scancel = {0};
  VECTOR_PUSH(scancel, "scancel");
  VECTOR_PUSH(scancel, number);
  if (cluster && *cluster)
    VECTOR_PUSH(scancel, xformat("--clusters=%s", cluster));
  int status;
  if (waitpid(children_start(&scancel, STDERR_FILENO, STDERR_FILENO), &status, 0) < 0 || status != 0)
    warning("the Slurm array %s may still be running", number);
  VECTOR_FREE(scancel);
}

static int submit(const Runner *runner, const char *script, size_t elements)
{
  Command sbatch = {0};
  command_add_words(&sbatch, "sbatch --wait --parsable --job-name=sluice --output=/dev/null");
  VECTOR_PUSH(sbatch, xformat("--array=0-%zu", elements - 1));
  command_add_words(&sbatch, runner->slurm);
  VECTOR_PUSH(sbatch, "--");
  VECTOR_PUSH(sbatch, script);
  inform("waiting for a Slurm array of %zu jobs", elements);
  int output = memory_file_create(), status = 0, signal = 0;
  pid_t child = children_start(&sbatch, output, STDERR_FILENO);
  while (!signal && waitpid(child, &status, WNOHANG) == 0)
    signal = children_wait(1);
  if (signal)
    children_stop(child);
  char *answer = memory_file_take(output);
  if (signal) {
    cancel(answer);
  } else if (status != 0 && !*answer) {
    rmdir(runner->folder);
    fatal("sbatch did not submit the array");
  } else if (status != 0) {
    warning("sbatch did not end well; the runs that it left undone count as failed");
  }
  free(answer);
  VECTOR_FREE(sbatch);
  return signal;
}

int slurm_run(const Runner *runner, const Batch *batch)
{
  int script = memory_file_create();
  size_t elements = write_script(script, runner, batch);
  char *path = xformat("/proc/%d/fd/%d", getpid(), script);
  int signal = elements ? submit(runner, path, elements) : 0;
  free(path);
  close(script);
  return signal;
}
