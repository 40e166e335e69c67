#include "kernel/memory_bus.h"

#include "base/map.h"
#include "base/settings.h"
#include "kernel/actor.h"

typedef struct {
  Share share;
  Actor *actor; /* NULL once it is done */
} Work;

Resource *memory_bus(HostId host)
{
  static Map buses;
  if (settings.memory_bandwidth == 0)
    return NULL;
  Resource *bus = (Resource *)(uintptr_t)map_get(&buses, host);
  if (!bus) {
    bus = xmemdup(&(Resource){.capacity = settings.memory_bandwidth}, sizeof *bus);
    map_put(&buses, host, (uintptr_t)bus);
  }
  return bus;
}

static void work_done(Share *share)
{
  Work *work = CONTAINER_OF(share, Work, share);
  actor_wake(work->actor);
  work->actor = NULL;
}

void memory_bus_work(HostId host, double bytes, double seconds)
{
  Use use = {.resource = memory_bus(host), .weight = 1};
  if (!use.resource || bytes == 0 || seconds == 0) {
    actor_sleep(seconds);
    return;
  }
  Work work = {{.ceiling = bytes / seconds, .work = bytes, .uses = &use, .use_count = 1, .done = work_done},
               actor_current};
  share_start(&work.share);
  while (work.actor)
    actor_block();
}
