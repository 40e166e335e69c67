/* Simulated processes: each runs the program from its initializers to its exit, on an actor of its own. */
#pragma once

#include "base/settings.h"
#include "kernel/actor.h"
#include "kernel/event.h"
#include "platform/platform.h"
#include "process/globals.h"

typedef struct Process {
  Actor actor;
  Globals globals;
  HostId host;
  int id;
  bool ended;
  bool threads_may_call; /* see turns.h */
  unsigned failed_polls; /* in a row, with no clock read or computation between them */
  unsigned clock_reads;  /* in a row, with only failed polls between them */
  union {
    char *const *arguments; /* until it runs; NULL for those of the command line */
    double spun_until;      /* the end of its run of clock reads */
  };
} Process;

typedef struct {
  int (*main)(int argc, char **argv, char **envp);
  int argc;
  char **argv;
  /* Called on a process's own actor once it has run its last user code. Returns whether its globals may be freed. */
  bool (*ended)(Process *process, int status);
  /* Whether its user code has been called by a part of the simulator that may go on to block. */
  bool (*is_in_callback)(const Process *process);
} Program;

/* False in a wrapper such as gdb, which has the runtime loaded only to pass it on to the program. */
extern bool processes_are_simulated;
/* True in the child of a fork(). It goes on as the one process that called it, outside the simulation. */
extern bool process_is_forked;

/* Records the program's initial state. It must run before any other image's initializer. */
void processes_prepare(int argc, char **argv);
/* `process_count` is a forecast, which sizes the stacks. */
void processes_open(const Platform *platform, Program program, int process_count);
const Platform *processes_platform(void);
int processes_started(void);
/* False in a child of fork() or vfork(), and in a wrapper. It costs a system call. */
bool processes_live_here(void);

/* `process` must be zeroed. */
void process_start(Process *process, int id, HostId host);
/* Gives a process that has not run yet its own argv, name first and NULL last. It must last until the process runs. */
static inline void process_set_arguments(Process *process, char *const *argv) { process->arguments = argv; }
/* Comes before processes are started with this name. Returns NULL, or why they cannot be; see guest_prepare(). */
const char *processes_prepare_command(const char *command);

/* The process that the current actor works for; NULL outside the simulation. */
static inline Process *process_current(void) { return actor_current->owner; }

bool process_is_in_callback(void);

/* The process whose user code runs, or ran last; NULL when there is none. */
Process *process_in_place(void);

static inline bool process_is_spinning(const Process *process)
{
  return settings.exact_polls >= 0 && process->failed_polls > (unsigned)settings.exact_polls;
}

/* The time since `start` has gone by in a way that does not end a run of clock reads. */
static inline void process_extend_spin(Process *process, double start)
{
  if (process->spun_until == start)
    process->spun_until = clock_now;
}

/* Starts another actor for the current process, on a small stack. It may run with anyone's globals in place. */
void process_start_helper(Actor *helper, void (*run)(Actor *helper));

/* Runs the initializers of a library that the process in place has opened; see images_end_loading(). */
struct link_map;
void process_finish_loading(const struct link_map *opened);

/* What exit() and _exit() mean for the current process. */
_Noreturn void process_exit(int status);
_Noreturn void process_end(int status);
