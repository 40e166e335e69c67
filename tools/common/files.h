/* Whole files, in and out. */
#pragma once

#include <stdio.h>

/* With a NUL after it; NULL, with errno set, when it cannot be read. `bytes` may be NULL. */
char *file_read(const char *path, size_t *bytes);

/* What is written replaces the file only on output_close(), so a failure or an interruption leaves the old one whole.
 * A device or a pipe, and "-" for stdout, are written as they are. A failure is fatal. */
typedef struct {
  FILE *stream;
  const char *path;
  char *temporary;
} OutputFile;

OutputFile output_open(const char *path);
void output_close(OutputFile *file);

/* Fails now, before any work, where output_open() would. NULL passes. */
void output_check(const char *path);
