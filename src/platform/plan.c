#include "platform/plan.h"

#include "base/settings.h"
#include "platform/builder.h"
#include "platform/document.h"
#include "platform/placement.h"
#include "platform/script.h"
#include "platform/xml.h"

#include <string.h>
#include <strings.h>

static void refuse_parameters(void)
{
  if (*settings.platform_parameters)
    fatal("only a Lua platform takes parameters");
}

static xmlDoc *read_document(const char *path)
{
  const char *extension = strrchr(path, '.');
  if (extension && strcasecmp(extension, ".lua") == 0)
    return script_run(path, settings.platform_parameters);
  refuse_parameters();
  return xml_read(path);
}

Platform *platform_load(const char *path)
{
  xmlDoc *document = read_document(path);
  Platform *platform = platform_from_document(document, path);
  xmlFreeDoc(document);
  return platform;
}

void platform_export(const char *path, FILE *file)
{
  xmlDoc *document = read_document(path);
  platform_from_document(document, path);
  xmlDocFormatDump(file, document, 1);
  xmlFreeDoc(document);
}

Job job_plan(const char *platform, const char *hostfile, int rank_count)
{
  if (!platform && !rank_count)
    fatal("give the number of ranks with -np, or a machine with -platform");
  if (!platform)
    refuse_parameters();
  Job job = {.rank_count = rank_count};
  job.platform = platform ? platform_load(platform) : platform_create_default((uint32_t)rank_count);
  HostLines lines = hostfile ? hostfile_read(hostfile, job.platform) : (HostLines){0};
  job_place(&job, lines);
  VECTOR_FREE(lines);
  return job;
}

void job_print_placement(const Job *job)
{
  char name[HOST_NAME_BYTES];
  for (int rank = 0; rank < job->rank_count; rank++)
    inform("rank %d is on %s", rank, platform_host_name(job->platform, job_host(job, rank), name));
}
