/* Whole files, in and out. */
#pragma once

#include <stdio.h>

/* With a NUL after it; NULL, with errno set, when it cannot be read. */
char *file_read(const char *path);

/* A nameless file for a child's output. Taking its text closes it. */
int memory_file_create(void);
char *memory_file_take(int descriptor);

/* What is written replaces the file only on output_close(), so a failure or an interruption leaves the old one whole.
 * A device or a pipe, and "-" for stdout, are written as they are. A failure is fatal. One is open at a time. */
typedef struct {
  FILE *stream;
  const char *path;
} OutputFile;

OutputFile output_open(const char *path);
void output_close(OutputFile *file);

/* Fails now, before any work, where output_open() would. NULL passes. */
void output_check(const char *path);
