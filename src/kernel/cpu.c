#include "kernel/cpu.h"

#include "base/memory.h"
#include "kernel/actor.h"
#include "kernel/disk.h"
#include "kernel/solver.h"

/* All zeros until the host first computes. */
typedef struct {
  Resource resource;
  double core_speed;
} Cpu;

typedef struct {
  Share share;
  Actor *actor;
} Execution;

static const Platform *platform;
static Cpu *cpus;

void cpus_open(const Platform *opened)
{
  platform = opened;
  disks_open(platform);
  cpus = memory_reserve(platform_host_count(platform) * sizeof *cpus);
}

static void execution_done(Share *share) { actor_wake(CONTAINER_OF(share, Execution, share)->actor); }

void cpu_execute(HostId host, double flops)
{
  Cpu *cpu = &cpus[host];
  if (cpu->core_speed == 0) {
    HostTraits traits = platform_host(platform, host);
    cpu->core_speed = traits.speed;
    cpu->resource.capacity = traits.speed * traits.cores;
  }
  Use use = {.resource = &cpu->resource, .weight = 1};
  Execution execution = {
      .share = {.ceiling = cpu->core_speed, .work = flops, .uses = &use, .use_count = 1, .done = execution_done},
      .actor = actor_current,
  };
  share_start(&execution.share);
  actor_block();
}
