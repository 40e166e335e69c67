#include "platform/job.h"

#include "base/settings.h"
#include "platform/tables.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Both ends must be the same build. */
static const char signature[] = PACKAGE_STRING;

static void put(FILE *file, const void *data, size_t bytes)
{
  if (bytes)
    fwrite(data, 1, bytes, file);
}

static void put_text(FILE *file, const char *text) { put(file, text, strlen(text) + 1); }

int job_send(const Job *job)
{
  int descriptor = memfd_create("sluice-job", 0);
  FILE *file = descriptor < 0 ? NULL : fdopen(dup(descriptor), "w");
  if (!file)
    fatal("cannot hand the job over: %s", strerror(errno));
  put_text(file, signature);
  for (size_t i = 0; i < SETTING_COUNT; i++) {
    if (setting_table[i].given) {
      put_text(file, setting_table[i].name);
      put_text(file, setting_table[i].given);
    }
  }
  put_text(file, "");
  put(file, job, sizeof *job);
  put(file, job->slots.items, job->slots.count * sizeof(HostId));
  put(file, job->platform, sizeof(Platform));
#define PUT_TABLE(table) \
  put(file, job->platform->table.items, job->platform->table.count * sizeof *job->platform->table.items);
  FOR_EACH_PLATFORM_TABLE(PUT_TABLE)
  if (ferror(file) || fclose(file) != 0)
    fatal("cannot hand the job over: %s", strerror(errno));
  return descriptor;
}

static _Noreturn void refuse_job(void) { fatal("the job does not come from the smpirun of %s", signature); }

static void *get(FILE *file, size_t bytes)
{
  void *data = xmalloc(bytes);
  if (fread(data, 1, bytes, file) != bytes)
    refuse_job();
  return data;
}

static char *get_text(FILE *file)
{
  char *text = NULL;
  size_t capacity = 0;
  if (getdelim(&text, &capacity, '\0', file) < 0)
    refuse_job();
  return text;
}

static bool get_setting(FILE *file)
{
  char *name = get_text(file);
  bool more = *name;
  if (more) {
    char *value = get_text(file);
    settings_set(name, value, ORIGIN_COMMAND_LINE, (Place){0});
    free(value);
  }
  free(name);
  return more;
}

Job job_receive(int descriptor)
{
  FILE *file = fdopen(descriptor, "r");
  if (!file || fseek(file, 0, SEEK_SET) != 0)
    refuse_job();
  char *sender = get_text(file);
  if (strcmp(sender, signature) != 0)
    refuse_job();
  free(sender);
  while (get_setting(file)) {
  }
  Job job;
  if (fread(&job, sizeof job, 1, file) != 1)
    refuse_job();
  job.slots.items = get(file, job.slots.count * sizeof(HostId));
  Platform *platform = get(file, sizeof *platform);
#define GET_TABLE(table) platform->table.items = get(file, platform->table.count * sizeof *platform->table.items);
  FOR_EACH_PLATFORM_TABLE(GET_TABLE)
  job.platform = platform;
  fclose(file);
  return job;
}
