#include "common/installation.h"

#include "base/diag.h"
#include "base/memory.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

char *installation_path(const char *relative)
{
  char *tool = realpath("/proc/self/exe", NULL);
  if (!tool)
    fatal("cannot find where this program is installed: %s", strerror(errno));
  char *path = xformat("%s/%s", dirname(dirname(tool)), relative);
  free(tool);
  return path;
}
