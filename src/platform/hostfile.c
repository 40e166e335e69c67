#include "platform/hostfile.h"

#include "base/text.h"
#include "platform/builder.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static void read_line(char *line, Place place, const Platform *platform, HostList *slots)
{
  char *name = text_trim(strsep(&line, "#")), *colon = strrchr(name, ':');
  long long count = 1;
  if (!*name)
    return;
  if (colon) {
    *colon = '\0';
    if (!text_to_integer(colon + 1, 0, MOST_RANKS - (long long)slots->count, &count))
      fatal_at(place, "'%s' is not a number of ranks within the limit of %d", colon + 1, MOST_RANKS);
  }
  HostId host = platform_require_host(platform, text_trim(name), place);
  while (count--)
    VECTOR_PUSH(*slots, host);
}

HostList hostfile_read(const char *path, const Platform *platform)
{
  Place place = {.file = path};
  FILE *file = fopen(path, "re");
  if (!file)
    fatal_at(place, "%s", strerror(errno));
  HostList slots = {0};
  char *line = NULL;
  for (size_t capacity = 0; getline(&line, &capacity, file) >= 0;) {
    place.line++;
    read_line(line, place, platform, &slots);
  }
  free(line);
  fclose(file);
  if (!slots.count)
    fatal_at((Place){.file = path}, "the hostfile names no host");
  return slots;
}
