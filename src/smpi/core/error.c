#include "smpi/core/error.h"

#include <stdarg.h>
#include <stdio.h>

unsigned errors_described;

static char description[MPI_MAX_ERROR_STRING];
static ErrorRelation relations[2];
static size_t relation_count;

void error_describe(const char *format, ...)
{
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(description, sizeof description, format, arguments);
  va_end(arguments);
  relation_count = 0;
  errors_described++;
}

const char *error_description(void) { return description; }

void error_relate(int rank, const char *deed, const void *site)
{
  if (site && relation_count < LENGTH(relations))
    relations[relation_count++] = (ErrorRelation){rank, deed, site};
}

const ErrorRelation *error_relation(size_t index) { return index < relation_count ? &relations[index] : NULL; }
