#include "process/crash.h"

#include "base/diag.h"
#include "kernel/event.h"
#include "process/process.h"

#include <signal.h>
#include <string.h>

enum { SIGNAL_STACK_BYTES = 256 << 10 };

/* The signal is delivered again on return, with its default action, so the exit status and core file are its own. */
static void report(int signal, siginfo_t *information, void *context)
{
  (void)context;
  const Process *process = process_current();
  if (process && signal == SIGSEGV && stack_guards(actor_current->stack, information->si_addr))
    inform("error: rank %d overflowed its stack of %zu KiB; raise it with --cfg=contexts/stack-size:KIB", process->id,
           actor_current->stack.bytes >> 10);
  else if (process)
    inform("error: rank %d crashed at %.9g s: %s", process->id, clock_now, strsignal(signal));
  raise(signal);
}

void crashes_report(void)
{
  static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
  sigaltstack(&(stack_t){.ss_sp = memory_reserve(SIGNAL_STACK_BYTES), .ss_size = SIGNAL_STACK_BYTES}, NULL);
  struct sigaction action = {.sa_sigaction = report, .sa_flags = (int)(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND)};
  for (size_t i = 0; i < LENGTH(signals); i++)
    sigaction(signals[i], &action, NULL);
}
