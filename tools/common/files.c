#include "common/files.h"

#include "base/diag.h"
#include "base/memory.h"
#include "common/children.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

char *file_read(const char *path)
{
  FILE *file = fopen(path, "re");
  if (!file)
    return NULL;
  char *text = NULL;
  size_t length = 0;
  for (size_t room = 4096; !feof(file) && !ferror(file); room *= 2) {
    text = xrealloc(text, room + 1, 1);
    length += fread(text + length, 1, room - length, file);
    text[length] = '\0';
  }
  int error = ferror(file) ? errno : 0;
  fclose(file);
  if (!error)
    return text;
  free(text);
  errno = error;
  return NULL;
}

int memory_file_create(void)
{
  int descriptor = memfd_create("sluice", MFD_CLOEXEC);
  if (descriptor < 0)
    fatal("cannot make a file in memory: %s", strerror(errno));
  return descriptor;
}

char *memory_file_take(int descriptor)
{
  char *path = xformat("/proc/self/fd/%d", descriptor), *text = file_read(path);
  if (!text)
    fatal("cannot read a file in memory: %s", strerror(errno));
  free(path);
  close(descriptor);
  return text;
}

static int is_special(const char *path)
{
  struct stat status;
  return strcmp(path, "-") == 0 || (lstat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

/* While a temporary file exists, an interruption waits and a fatal error removes it. */
static char *temporary;
static sigset_t former_mask;

static void drop_temporary(void)
{
  if (!temporary)
    return;
  unlink(temporary);
  free(temporary);
  temporary = NULL;
  sigprocmask(SIG_SETMASK, &former_mask, NULL);
}

static const char *name_temporary(const char *path)
{
  static bool registered;
  if (!registered)
    at_termination(drop_temporary);
  registered = true;
  sigset_t delayed = interruptions();
  sigaddset(&delayed, SIGXFSZ);
  sigprocmask(SIG_BLOCK, &delayed, &former_mask);
  return temporary = xformat("%s.%d.part", path, getpid());
}

OutputFile output_open(const char *path)
{
  struct stat status;
  if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
    fatal("cannot write '%s': it is a folder", path);
  FILE *stream = strcmp(path, "-") == 0 ? stdout : fopen(is_special(path) ? path : name_temporary(path), "we");
  if (!stream)
    fatal("cannot write '%s': %s", path, strerror(errno));
  return (OutputFile){stream, path};
}

void output_close(OutputFile *file)
{
  if (ferror(file->stream) | (file->stream == stdout ? fflush : fclose)(file->stream) ||
      (temporary && rename(temporary, file->path) != 0))
    fatal("cannot write '%s': %s", file->path, strerror(errno));
  drop_temporary();
}

void output_check(const char *path)
{
  if (!path || is_special(path))
    return;
  fclose(output_open(path).stream);
  drop_temporary();
}
