#include "platform/plan.h"

#include "base/settings.h"
#include "platform/document.h"
#include "platform/placement.h"
#include "platform/script.h"
#include "platform/xml.h"

#include <string.h>
#include <strings.h>

static xmlDoc *read_document(const char *path)
{
  const char *extension = strrchr(path, '.');
  if (extension && strcasecmp(extension, ".lua") == 0)
    return script_run(path, settings.platform_parameters);
  if (*settings.platform_parameters)
    fatal("only a Lua platform takes parameters");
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
  Job job = {.platform = platform_load(platform), .rank_count = rank_count};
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
