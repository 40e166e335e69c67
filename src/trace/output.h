/* A file that streams to disk under a temporary name and gets its own only once it is whole. Whatever is unfinished
 * when the run ends is removed. A failure to write ends the run with an error. */
#pragma once

#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { OUTPUT_BUFFER_BYTES = 64 << 10, OUTPUT_RECORD_BYTES = 1024 };

typedef struct {
  char *cursor;
  char *name, *path, *temporary; /* as typed; absolute; NULL for a device, a pipe or a socket */
  int descriptor;
  bool is_socket, failed;
  char buffer[OUTPUT_BUFFER_BYTES + OUTPUT_RECORD_BYTES];
} Output;

/* Ranks may change the working directory, so paths are made absolute at the start. The caller frees it. */
char *output_absolute_path(const char *name);

Output *output_create(const char *name);
/* `name` is for messages. The socket stays the caller's. */
Output *output_to_socket(const char *name, int socket);
void output_finish(Output *output);

void output_flush(Output *output);
void output_write(Output *output, const void *data, size_t bytes);
void output_print(Output *output, const char *format, ...) PRINTF_LIKE(2, 3);

/* The quick way: put up to OUTPUT_RECORD_BYTES at `cursor`, and then say where they end. */
static inline void output_advance(Output *output, char *end)
{
  output->cursor = end;
  if (UNLIKELY(end >= output->buffer + OUTPUT_BUFFER_BYTES))
    output_flush(output);
}

/* These return the end of what they have put. */
#define PUT(at, literal) ((char *)mempcpy(at, literal, sizeof(literal) - 1))
char *put_number(char *at, uint64_t number);
/* `units` x 10^-decimals. */
char *put_decimal(char *at, uint64_t units, int decimals);
