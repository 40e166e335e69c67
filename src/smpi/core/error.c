#include "smpi/core/error.h"

#include <stdarg.h>
#include <stdio.h>

static char description[MPI_MAX_ERROR_STRING];

void error_describe(const char *format, ...)
{
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(description, sizeof description, format, arguments);
  va_end(arguments);
}

const char *error_description(void) { return description; }
