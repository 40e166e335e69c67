#include "kernel/observed_flow.h"

/* The route of a host's latest observed flow, which its next ones may share. */
typedef struct {
  Route route;
  HostId to;
  uint32_t rail, stripes, references;
  LinkId links[];
} KeptRoute;

typedef struct {
  FlowReport report;
  void (*arrived)(void *argument);
  void *argument;
} Observed;

static KeptRoute **kept_routes; /* by sender */

void observed_flows_open(void) { kept_routes = NULL; }

static void release_route(KeptRoute *kept)
{
  if (kept && --kept->references == 0)
    pool_give(kept, sizeof *kept + kept->route.links.count * sizeof *kept->links);
}

static KeptRoute *keep_route(const Transfer *transfer)
{
  if (!kept_routes)
    kept_routes = (KeptRoute **)memory_reserve(platform_host_count(network.platform) * sizeof(KeptRoute *));
  KeptRoute *kept = kept_routes[transfer->from];
  if (!kept || kept->to != transfer->to || kept->rail != transfer->rail || kept->stripes != transfer->stripes) {
    release_route(kept);
    find_route(transfer, transfer->from, transfer->to, &network.route);
    size_t count = network.route.links.count;
    kept = kept_routes[transfer->from] = pool_take(sizeof *kept + count * sizeof *kept->links);
    *kept = (KeptRoute){
        {{kept->links, count, count}, network.route.latency}, transfer->to, transfer->rail, transfer->stripes, 1};
    for (size_t i = 0; i < count; i++)
      kept->links[i] = network.route.links.items[i];
  }
  kept->references++;
  return kept;
}

static void report_end(void *argument)
{
  Observed *flow = argument;
  network.observer(&flow->report, true);
  release_route(CONTAINER_OF(flow->report.route, KeptRoute, route));
  flow->arrived(flow->argument);
  pool_give(flow, sizeof *flow);
}

void observed_flow_start(Transfer *transfer, double delay, FlowStarter *start)
{
  Observed *flow = pool_take(sizeof *flow);
  *flow = (Observed){
      {transfer->from, transfer->to, transfer->bytes, clock_now, 0, &keep_route(transfer)->route, transfer->stripes},
      transfer->arrived,
      transfer->argument};
  transfer->arrived = report_end;
  transfer->argument = flow;
  flow->report.started = start(transfer, delay);
  network.observer(&flow->report, false);
}
