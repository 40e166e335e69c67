#include "common/children.h"

#include "base/diag.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

pid_t children_fork(void)
{
  fflush(NULL);
  pid_t parent = getpid(), child = fork();
  if (child < 0)
    fatal("cannot start a process: %s", strerror(errno));
  if (child > 0)
    return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent)
    _exit(1);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  return 0;
}

pid_t children_start(Command *command, int output, int errors)
{
  pid_t child = children_fork();
  setpgid(child, 0); /* on both sides, since either may run first */
  if (child)
    return child;
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(errors, STDERR_FILENO);
  command_exec(command);
}

void children_stop(pid_t child)
{
  kill(-child, SIGTERM);
  siginfo_t end = {0};
  for (int waited_ms = 0; waited_ms < 1000 && !end.si_pid; waited_ms++)
    if (waitid(P_PID, (id_t)child, &end, WEXITED | WNOHANG | WNOWAIT) != 0 || !end.si_pid)
      usleep(1000);
  kill(-child, SIGKILL);
  waitpid(child, NULL, 0);
}

sigset_t interruptions(void)
{
  static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
  sigset_t set;
  sigemptyset(&set);
  struct sigaction action;
  for (size_t i = 0; i < LENGTH(signals); i++)
    if (sigaction(signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
      sigaddset(&set, signals[i]);
  return set;
}

static sigset_t watched;

sigset_t children_watch(void)
{
  sigset_t former;
  watched = interruptions();
  sigaddset(&watched, SIGCHLD);
  signal(SIGCHLD, SIG_DFL); /* where it is ignored, children leave no status */
  sigprocmask(SIG_BLOCK, &watched, &former);
  return former;
}

int children_wait(double seconds)
{
  struct timespec patience = {(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9)};
  int number = sigtimedwait(&watched, NULL, &patience);
  return number > 0 && number != SIGCHLD ? number : 0;
}
