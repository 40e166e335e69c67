/* Simulated processes: each runs the program from its initializers to its exit, on an actor of its own. */
#pragma once

#include "kernel/actor.h"
#include "platform/platform.h"
#include "process/globals.h"

typedef struct {
  void (*run)(void *argument);
  void *argument;
  void *image; /* the handle of the image that registered it */
} ExitHandler;

typedef VECTOR(ExitHandler) ExitHandlers;

typedef struct Process {
  Actor actor;
  Globals globals;
  HostId host;
  int id;
  bool ended;
  unsigned failed_polls; /* in a row, with no clock read or computation between them */
  ExitHandlers exit_handlers;
  char *const *arguments; /* NULL for those of the command line */
} Process;

typedef struct {
  int (*main)(int argc, char **argv, char **envp);
  int argc;
  char **argv;
  /* Called on a process's own actor once it has run its last user code. Returns whether its globals may be freed. */
  bool (*ended)(Process *process, int status);
} Program;

/* `process_count` is a forecast, which sizes the stacks. */
void processes_open(const Platform *platform, Program program, int process_count);
const Platform *processes_platform(void);

/* `process` must be zeroed. */
void process_start(Process *process, int id, HostId host);
/* Gives a process that has not run yet its own argv, name first and NULL last. It must last until the process runs. */
static inline void process_set_arguments(Process *process, char *const *argv) { process->arguments = argv; }
/* Whether a command names the program that runs, which is the only one that a process can be started from. */
bool processes_run_command(const char *command);

/* The process that the current actor works for; NULL outside the simulation. */
static inline Process *process_current(void) { return actor_current->owner; }

/* Starts another actor for the current process, on a small stack. It may run with anyone's globals in place. */
void process_start_helper(Actor *helper, void (*run)(Actor *helper));

void process_at_exit(ExitHandler handler);
/* Runs, newest first, the exit handlers that `image` registered; all of them when it is NULL. */
void process_run_exit_handlers(const void *image);
/* What exit() and _exit() mean for the current process. */
_Noreturn void process_exit(int status);
_Noreturn void process_end(int status);
