/* Child processes that do not outlive the tool, and the signals that interrupt it. */
#pragma once

#include "common/command.h"

#include <signal.h>
#include <sys/types.h>

/* Like fork(), but a failure is fatal. The child has no signal blocked, and is killed if this process ends first. */
pid_t children_fork(void);

/* Runs the command with no input, in a process group of its own. Its stdout and stderr go to the descriptors. */
pid_t children_start(Command *command, int output, int errors);

/* Ends its group: with SIGTERM, which lets smpirun remove unfinished files, and a second later by force. */
void children_stop(pid_t child);

/* Ctrl-C and its kin, less those that are ignored, as SIGHUP is under nohup. */
sigset_t interruptions(void);

/* Blocks them and SIGCHLD, and returns the mask as it was. */
sigset_t children_watch(void);
/* Then waits for one of them, or so many seconds. Returns the signal of an interruption, or else 0. */
int children_wait(double seconds);
