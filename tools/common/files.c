#include "common/files.h"

#include "base/diag.h"
#include "base/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *file_read(const char *path, size_t *bytes)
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
  if (bytes)
    *bytes = length;
  if (!error)
    return text;
  free(text);
  errno = error;
  return NULL;
}

static int is_special(const char *path)
{
  struct stat status;
  return strcmp(path, "-") == 0 || (lstat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

OutputFile output_open(const char *path)
{
  OutputFile file = {.path = path, .temporary = is_special(path) ? NULL : xformat("%s.%d.part", path, getpid())};
  struct stat status;
  if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
    fatal("cannot write '%s': it is a folder", path);
  file.stream = strcmp(path, "-") == 0 ? stdout : fopen(file.temporary ? file.temporary : path, "we");
  if (!file.stream)
    fatal("cannot write '%s': %s", path, strerror(errno));
  return file;
}

void output_close(OutputFile *file)
{
  if (ferror(file->stream) | (file->stream == stdout ? fflush : fclose)(file->stream) ||
      (file->temporary && rename(file->temporary, file->path) != 0)) {
    int error = errno;
    if (file->temporary)
      unlink(file->temporary);
    fatal("cannot write '%s': %s", file->path, strerror(error));
  }
  free(file->temporary);
}

void output_check(const char *path)
{
  if (!path || is_special(path))
    return;
  OutputFile file = output_open(path);
  fclose(file.stream);
  if (file.temporary)
    unlink(file.temporary);
  free(file.temporary);
}
