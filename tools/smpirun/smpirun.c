/* Reads the platform and the hostfile, then becomes the program, with the runtime preloaded. */
#include "base/settings.h"
#include "common/command.h"
#include "common/installation.h"
#include "platform/plan.h"
#include "smpi/environment/simulation.h"
#include "smpirun/options.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* LD_PRELOAD has no way to quote a space or a colon, so such a folder is named through a descriptor. */
static char *runtime_folder(void)
{
  char *folder = installation_path("lib/sluice");
  if (!strpbrk(folder, " :"))
    return folder;
  int descriptor = open(folder, O_PATH | O_DIRECTORY);
  free(folder);
  return xformat("/proc/self/fd/%d", descriptor);
}

static void set_variable(const char *name, char *value)
{
  setenv(name, value, 1);
  free(value);
}

/* A search path would not do: an RPATH beats it, and libc's functions must not come first. */
static void preload_runtime(void)
{
  const char *others = getenv("LD_PRELOAD");
  char *folder = runtime_folder();
  setenv(PRELOAD_VARIABLE, others ? others : "", 1);
  set_variable("LD_PRELOAD", xformat("%s/libmpi.so.12 %s/libmpich.so.12 %s", folder, folder, others ? others : ""));
  free(folder);
}

int main(int argc, char **argv)
{
  (void)argc;
  diag_program = "smpirun";
  simulation_prepare();
  Options options = options_parse(argv + 1);
  Job job = job_plan(options.platform, options.hostfile, options.rank_count);
  job.quiet = options.quiet;
  if (options.map)
    job_print_placement(&job);

  Command command = {0};
  if (options.wrapper)
    command_add_words(&command, options.wrapper); /* it must not become the ranks itself */
  else
    preload_runtime();
  const char *program = *options.program ? *options.program++ : installation_path("lib/sluice/replay");
  VECTOR_PUSH(command, !strchr(program, '/') && access(program, X_OK) == 0 ? xformat("./%s", program) : program);
  for (char **argument = options.program; *argument; argument++)
    VECTOR_PUSH(command, *argument);
  set_variable(JOB_VARIABLE, xformat("%d", job_send(&job)));
  command_exec(&command);
}
