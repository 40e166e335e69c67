#include "base/diag.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

const char *diag_program = "sluice";

static void say(const char *severity, Place place, const char *format, va_list arguments) PRINTF_LIKE(3, 0);

static void say(const char *severity, Place place, const char *format, va_list arguments)
{
  fflush(NULL);
  dprintf(STDERR_FILENO, "%s: %s", diag_program, severity);
  if (place.file && place.line)
    dprintf(STDERR_FILENO, "%s:%ld: ", place.file, place.line);
  else if (place.file)
    dprintf(STDERR_FILENO, "%s: ", place.file);
  vdprintf(STDERR_FILENO, format, arguments);
  dprintf(STDERR_FILENO, "\n");
}

#define SAY(severity, place)                 \
  do {                                       \
    va_list arguments;                       \
    va_start(arguments, format);             \
    say(severity, place, format, arguments); \
    va_end(arguments);                       \
  } while (0)

void inform(const char *format, ...) { SAY("", (Place){0}); }

void warning(const char *format, ...) { SAY("warning: ", (Place){0}); }

void fatal(const char *format, ...)
{
  SAY("error: ", (Place){0});
  terminate(1);
}

void fatal_at(Place place, const char *format, ...)
{
  SAY("error: ", place);
  terminate(1);
}

void terminate(int status)
{
  fflush(NULL);
  _exit(status);
}
