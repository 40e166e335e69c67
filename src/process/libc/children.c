/* Children of a process. They are real processes, outside the simulation. */
#include "base/diag.h"
#include "process/libc/replace.h"

#include <stdarg.h>
#include <string.h>
#include <unistd.h>

typedef struct {
  AnyFunction *before, *in_parent, *in_child;
} ForkHandlers;

EXPORTED int __register_atfork(AnyFunction *before, AnyFunction *in_parent, AnyFunction *in_child, void *image);

/* Every process registers the same handlers, and they must run once. */
int __register_atfork(AnyFunction *before, AnyFunction *in_parent, AnyFunction *in_child, void *image)
{
  static VECTOR(ForkHandlers) registered;
  PASS_UNLESS_SIMULATED(__register_atfork, before, in_parent, in_child, image);
  ForkHandlers handlers = {before, in_parent, in_child};
  VECTOR_FOR_EACH (known, registered)
    if (memcmp(known, &handlers, sizeof handlers) == 0)
      return 0;
  VECTOR_PUSH(registered, handlers);
  return REAL(__register_atfork)(before, in_parent, in_child, image);
}

static void refuse_to_replace_ranks(const char *path)
{
  if (processes_started() > 1 && processes_live_here())
    fatal("rank %d tried to exec '%s', which would replace every rank; give smpirun that program itself, and a "
          "launcher with -wrapper",
          process_in_place()->id, path);
}

EXPORTED int execve(const char *path, char *const argv[], char *const envp[])
{
  refuse_to_replace_ranks(path);
  return REAL(execve)(path, argv, envp);
}

EXPORTED int execvpe(const char *file, char *const argv[], char *const envp[])
{
  refuse_to_replace_ranks(file);
  return REAL(execvpe)(file, argv, envp);
}

EXPORTED int execv(const char *path, char *const argv[]) { return execve(path, argv, environ); }

EXPORTED int execvp(const char *file, char *const argv[]) { return execvpe(file, argv, environ); }

/* The arguments go on the stack, since the caller may be the child of a vfork(). */
static int exec_list(__typeof__(execve) *exec, const char *path, const char *first, va_list rest, bool has_environment)
{
  size_t count = 1;
  va_list counted;
  va_copy(counted, rest);
  for (const char *argument = first; argument; argument = va_arg(counted, const char *))
    count++;
  va_end(counted);
  char **argv = alloca(count * sizeof *argv);
  for (size_t i = 0; i < count; i++)
    argv[i] = i ? va_arg(rest, char *) : (char *)first;
  return exec(path, argv, has_environment ? va_arg(rest, char **) : environ);
}

#define DEFINE_EXEC_LIST(name, exec, has_environment)                 \
  EXPORTED int name(const char *path, const char *first, ...)         \
  {                                                                   \
    va_list rest;                                                     \
    va_start(rest, first);                                            \
    int result = exec_list(exec, path, first, rest, has_environment); \
    va_end(rest);                                                     \
    return result;                                                    \
  }

DEFINE_EXEC_LIST(execl, execve, false)
DEFINE_EXEC_LIST(execle, execve, true)
DEFINE_EXEC_LIST(execlp, execvpe, false)
