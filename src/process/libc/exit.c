/* exit() and its handlers end one process, not the simulation. */
#include "base/diag.h"
#include "process/process.h"

EXPORTED int __cxa_atexit(void (*run)(void *argument), void *argument, void *image);
EXPORTED void __cxa_finalize(void *image);

int __cxa_atexit(void (*run)(void *argument), void *argument, void *image)
{
  process_at_exit((ExitHandler){run, argument, image});
  return 0;
}

void __cxa_finalize(void *image) { process_run_exit_handlers(image); }

EXPORTED void exit(int status)
{
  if (process_current())
    process_exit(status);
  process_run_exit_handlers(NULL);
  terminate(status);
}
