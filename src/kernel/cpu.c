#include "kernel/cpu.h"

#include "base/memory.h"
#include "base/settings.h"
#include "kernel/actor.h"
#include "kernel/solver.h"
#include "platform/profile.h"

#include <math.h>

/* All zeros until the host first computes. */
typedef struct {
  Resource resource;
  double core_speed;
} Cpu;

typedef struct {
  Share share;
  Use use;
  Event change; /* of its host's profile */
  Actor *actor; /* NULL once it is done */
} Execution;

static const Platform *platform;
static Cpu *cpus;

void cpus_open(const Platform *opened)
{
  platform = opened;
  cpus = memory_reserve(platform_host_count(platform) * sizeof *cpus);
}

double cpu_require_on(HostId host)
{
  double failure = platform_host_failure(platform, host);
  char name[HOST_NAME_BYTES];
  if (clock_has_reached(failure))
    fatal("the host '%s' is switched off at %.9g s, while a rank runs on it", platform_host_name(platform, host, name),
          failure);
  return failure;
}

static void execution_done(Share *share)
{
  Execution *execution = CONTAINER_OF(share, Execution, share);
  event_cancel(&execution->change);
  actor_wake(execution->actor);
  execution->actor = NULL;
}

/* As tracked flows do, an execution enters the solver afresh at each change. At a speed of 0 it stays out. */
static void follow_profile(Event *event)
{
  Execution *execution = CONTAINER_OF(event, Execution, change);
  Cpu *cpu = CONTAINER_OF(execution->use.resource, Cpu, resource);
  HostId host = (HostId)(cpu - cpus);
  if (execution->share.ceiling > 0)
    share_stop(&execution->share);
  if (execution->share.work <= execution->share.ceiling * settings.precision) {
    execution_done(&execution->share);
    return;
  }
  double until = cpu_require_on(host);
  double availability = platform_host_availability(platform, host, clock_now + settings.precision, &until);
  char name[HOST_NAME_BYTES];
  execution->share.ceiling = cpu->core_speed * availability;
  if (availability > 0) {
    cpu->resource.capacity = execution->share.ceiling * platform_host(platform, host).cores;
    share_start(&execution->share);
  } else if (until == INFINITY) {
    fatal("the speed of host '%s' stays at 0 from %.9g s on, and a rank computes on it",
          platform_host_name(platform, host, name), clock_now);
  }
  if (until < INFINITY)
    event_schedule(event, until);
}

void cpu_execute(HostId host, double flops)
{
  Cpu *cpu = &cpus[host];
  if (cpu->core_speed == 0) {
    HostTraits traits = platform_host(platform, host);
    cpu->core_speed = traits.speed;
    cpu->resource.capacity = traits.speed * traits.cores;
  }
  Execution execution = {
      .share = {.work = flops, .uses = &execution.use, .use_count = 1, .done = execution_done},
      .use = {.resource = &cpu->resource, .weight = 1},
      .change.fire = follow_profile,
      .actor = actor_current,
  };
  if (platform_has_profiles(platform)) {
    follow_profile(&execution.change);
  } else {
    execution.share.ceiling = cpu->core_speed;
    share_start(&execution.share);
  }
  while (execution.actor)
    actor_block();
}
