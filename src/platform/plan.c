#include "platform/plan.h"

#include "platform/builder.h"
#include "platform/hostfile.h"
#include "platform/xml.h"

Job job_plan(const char *platform, const char *hostfile, int rank_count)
{
  Job job = {.rank_count = rank_count};
  if (!platform && !job.rank_count)
    fatal("give the number of ranks with -np, or a machine with -platform");
  job.platform = platform ? platform_read_xml(platform) : platform_create_default((uint32_t)job.rank_count);
  if (hostfile)
    job.slots = hostfile_read(hostfile, job.platform);
  if (!job.rank_count)
    job.rank_count = (int)LESSER(job.slots.count ? job.slots.count : platform_host_count(job.platform), MOST_RANKS);
  return job;
}

void job_print_placement(const Job *job)
{
  char name[HOST_NAME_BYTES];
  for (int rank = 0; rank < job->rank_count; rank++)
    inform("rank %d is on %s", rank, platform_host_name(job->platform, job_host(job, rank), name));
}
