/* Takes the program over before its main(), and runs it once for each rank. */
#include "base/text.h"
#include "platform/builder.h"
#include "process/real.h"
#include "smpi/environment/simulation.h"

#include <limits.h>
#include <string.h>

typedef int Main(int argc, char **argv, char **envp);

EXPORTED int __libc_start_main(Main *main, int argc, char **argv, Main *initialize, void (*finalize)(void),
                               void (*finalize_loader)(void), void *stack_end);

static Main *program_main;

/* The library is linked -z initfirst, so no other initializer has run. */
__attribute__((constructor)) static void before_other_initializers(void)
{
  globals_snapshot();
  simulation_prepare();
}

/* Programs that the ranks start are not part of the simulation. */
static void clean_environment(void)
{
  const char *preload = getenv(PRELOAD_VARIABLE);
  if (preload && *preload)
    setenv("LD_PRELOAD", preload, 1);
  else if (preload)
    unsetenv("LD_PRELOAD");
  unsetenv(PRELOAD_VARIABLE);
  unsetenv(JOB_VARIABLE);
}

/* Without smpirun, a program is one rank. */
static Job find_job(void)
{
  const char *variable = getenv(JOB_VARIABLE);
  long long descriptor;
  if (!variable || !text_to_integer(variable, 0, INT_MAX, &descriptor))
    return (Job){.platform = platform_create_default(1), .rank_count = 1, .quiet = true};
  diag_program = "smpirun";
  return job_receive((int)descriptor);
}

static int simulate(int argc, char **argv, char **envp)
{
  (void)envp;
  Job job = find_job();
  clean_environment();
  terminate(simulation_run(&job, (Program){.main = program_main, .argc = argc, .argv = argv}));
}

static int leave_initializers_to_ranks(int argc, char **argv, char **envp)
{
  (void)argc;
  (void)argv;
  (void)envp;
  return 0;
}

int __libc_start_main(Main *main, int argc, char **argv, Main *initialize, void (*finalize)(void),
                      void (*finalize_loader)(void), void *stack_end)
{
  (void)initialize;
  (void)finalize_loader;
  program_main = main;
  return REAL(__libc_start_main)(simulate, argc, argv, leave_initializers_to_ranks, finalize, NULL, stack_end);
}
