#include "process/real.h"

#include "base/diag.h"

#include <dlfcn.h>
#include <stdint.h>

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
