#include "process/real.h"

#include "base/diag.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

AnyFunction *real_function(const char *name, AnyFunction **cache)
{
  *cache = (AnyFunction *)(uintptr_t)dlsym(RTLD_NEXT, name);
  if (!*cache)
    fatal("libc has no %s", name);
  return *cache;
}

double real_seconds(clockid_t clock)
{
  struct timespec now;
  REAL(clock_gettime)(clock, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void real_sleep(double seconds)
{
  if (!(seconds > 0))
    return;
  struct timespec left = {(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9)};
  while (REAL(clock_nanosleep)(CLOCK_MONOTONIC, 0, &left, &left) == EINTR) {
  }
}

pid_t real_process_id(void) { return (pid_t)syscall(SYS_getpid); }
