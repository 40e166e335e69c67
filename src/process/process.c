#include "process/process.h"

#include "base/pool.h"
#include "base/settings.h"
#include "kernel/cpu.h"
#include "kernel/network.h"
#include "process/compute.h"
#include "process/crash.h"
#include "process/heap.h"
#include "process/images.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HELPER_STACK_BYTES = 256 << 10, HELPER_STACK_BATCH = 256, LEAST_STACK_BATCH = 16 };

static const Platform *platform;
static Program program;
static StackPool process_stacks, helper_stacks = {.stack_bytes = HELPER_STACK_BYTES, .batch = HELPER_STACK_BATCH};
static ExitHandlers early_handlers; /* from the initializers that the loader ran */

/* Page tables for 8 MiB stacks cost as much again as the page that a stack starts with. */
static size_t stack_bytes(int process_count)
{
  if (settings.stack_kib)
    return (size_t)settings.stack_kib << 10;
  return process_count < 1 << 16 ? 8 << 20 : process_count < 1 << 19 ? 512 << 10 : 128 << 10;
}

void processes_open(const Platform *opened, Program opened_program, int process_count)
{
  platform = opened;
  program = opened_program;
  process_stacks.stack_bytes = stack_bytes(process_count);
  process_stacks.batch = (size_t)GREATER(process_count, LEAST_STACK_BATCH);
  /* libc set these after the snapshot, and the program may hold them through copy relocations. */
  globals_keep((void *)&environ, sizeof environ);
  globals_keep((void *)&program_invocation_name, sizeof program_invocation_name);
  globals_keep((void *)&program_invocation_short_name, sizeof program_invocation_short_name);
  heap_prepare_for_many_processes();
  crashes_report();
  network_open(platform);
  cpus_open(platform);
  compute_open(platform);
}

const Platform *processes_platform(void) { return platform; }

/* Programs change their arguments: getopt reorders them, strtok cuts them. */
static char **copy_arguments(char *const *arguments, int *argc)
{
  size_t count = 0, text_bytes = 0;
  while (arguments[count])
    text_bytes += strlen(arguments[count++]) + 1;
  char **argv = pool_take((count + 1) * sizeof *argv + text_bytes), *text = (char *)(argv + count + 1);
  for (size_t i = 0; i < count; i++)
    text = stpcpy(argv[i] = text, arguments[i]) + 1;
  argv[count] = NULL;
  *argc = (int)count;
  return argv;
}

bool processes_run_command(const char *command)
{
  struct stat named, running;
  if (stat(command, &named) != 0)
    return !strchr(command, '/') && strcmp(command, basename(program.argv[0])) == 0;
  return stat("/proc/self/exe", &running) == 0 && named.st_dev == running.st_dev && named.st_ino == running.st_ino;
}

static void run_program(Actor *actor)
{
  static bool first = true;
  Process *process = actor->owner;
  int argc;
  char **argv = copy_arguments(process->arguments ? process->arguments : program.argv, &argc);
  if (first) {
    first = false;
    globals_adopt(&process->globals);
    process->exit_handlers = early_handlers;
  } else {
    globals_activate(&process->globals);
    images_initialize_libraries(argc, argv, environ);
  }
  images_initialize_program(argc, argv, environ);
  process_exit(program.main(argc, argv, environ));
}

void process_start(Process *process, int id, HostId host)
{
  process->id = id;
  process->host = host;
  actor_start(&process->actor, run_program, process, &process_stacks);
}

void process_start_helper(Actor *helper, void (*run)(Actor *helper))
{
  actor_start(helper, run, process_current(), &helper_stacks);
}

static ExitHandlers *exit_handlers(void)
{
  return process_current() ? &process_current()->exit_handlers : &early_handlers;
}

void process_at_exit(ExitHandler handler) { VECTOR_PUSH(*exit_handlers(), handler); }

void process_run_exit_handlers(const void *image)
{
  ExitHandlers *handlers = exit_handlers();
  for (size_t i = handlers->count; i-- > 0;) {
    ExitHandler handler = handlers->items[i];
    if (image && handler.image != image)
      continue;
    memmove(&handlers->items[i], &handlers->items[i + 1], (--handlers->count - i) * sizeof handler);
    handler.run(handler.argument);
    i = handlers->count; /* it may have registered more */
  }
}

void process_exit(int status)
{
  process_run_exit_handlers(NULL);
  images_finalize();
  process_end(status);
}

void process_end(int status)
{
  Process *process = process_current();
  compute_pause();
  process->ended = true;
  VECTOR_FREE(process->exit_handlers);
  if (program.ended(process, status & 0xff))
    globals_destroy(&process->globals);
  actor_exit(NULL);
}
