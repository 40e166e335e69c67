#include "kernel/network.h"

#include "base/pool.h"
#include "base/settings.h"
#include "kernel/solver.h"

#include <math.h>

#define CROSS_TRAFFIC_LOAD 0.05

/* All zeros until a flow first crosses the link, so idle links cost no memory. */
typedef struct {
  Resource resource;
  double latency;
  uint32_t use; /* a hint at its place among the uses of the flow being built */
  bool fat_pipe;
} Link;

typedef struct {
  Share share;
  void (*arrived)(void *argument);
  void *argument;
  size_t allocated;
  Use uses[];
} Flow;

static const struct {
  const char *latency_factor, *bandwidth_factor, *weight_s, *tcp_gamma, *cross_traffic;
} presets[] = {
    /* In the order of the options of network/model. */
    {"0:2.01467;257:1.95341;732:1.9503;1426:1.61075;3484:1.88101;5776:2.18796;9376:2.59299;15424:3.48845;65472:11.6436",
     "0:0.812084;257:0.338112;732:0.341987;1426:0.608902;3484:0.77493;5776:1.08739;9376:0.58729;15424:0.697866;"
     "65472:0.940694",
     "8775", "4194304", "yes"},
    {"13.01", "0.97", "20537", "4194304", "yes"},
    {"1", "1", "0", "4194304", "yes"},
    {"1", "1", "0", "0", "no"},
};

static const Platform *platform;
static Link *links;
static Route route, reverse;

static void preset(SettingId id, const char *value)
{
  settings_set(setting_table[id].name, value, ORIGIN_DEFAULT, (Place){0});
}

void network_open(const Platform *opened)
{
  preset(SETTING_ID_latency_factor, presets[settings.network_model].latency_factor);
  preset(SETTING_ID_bandwidth_factor, presets[settings.network_model].bandwidth_factor);
  preset(SETTING_ID_weight_s, presets[settings.network_model].weight_s);
  preset(SETTING_ID_tcp_gamma, presets[settings.network_model].tcp_gamma);
  preset(SETTING_ID_cross_traffic, presets[settings.network_model].cross_traffic);
  platform = opened;
  links = memory_reserve(platform_link_count(platform) * sizeof *links);
}

static inline Link *link_at(LinkId id)
{
  Link *link = &links[id];
  if (UNLIKELY(link->resource.capacity == 0)) {
    LinkTraits traits = platform_link(platform, id);
    link->resource.capacity = traits.bandwidth;
    link->latency = traits.latency;
    link->fat_pipe = traits.sharing == SHARING_FATPIPE;
  }
  return link;
}

static inline void add_use(Flow *flow, Link *link, double weight)
{
  if (link->use < flow->share.use_count && flow->uses[link->use].resource == &link->resource) {
    flow->uses[link->use].weight += weight;
    return;
  }
  link->use = flow->share.use_count++;
  flow->uses[link->use].resource = &link->resource;
  flow->uses[link->use].weight = weight;
}

static void flow_done(Share *share)
{
  Flow *flow = CONTAINER_OF(share, Flow, share);
  void (*arrived)(void *) = flow->arrived;
  void *argument = flow->argument;
  pool_give(flow, flow->allocated);
  arrived(argument);
}

static void latency_over(Event *event) { share_start(CONTAINER_OF(event, Share, event)); }

/* Loads the links of a route by `load` of the flow's rate. Returns the highest rate that its fat pipes allow. */
static double load_route(Flow *flow, const Route *loaded, double load, double weight)
{
  double bound = INFINITY;
  for (size_t i = 0; i < loaded->links.count; i++) {
    Link *link = link_at(loaded->links.items[i]);
    if (link->fat_pipe)
      bound = LESSER(bound, link->resource.capacity / load);
    else
      add_use(flow, link, load * weight);
  }
  return bound;
}

typedef struct {
  FlowReport report;
  void (*arrived)(void *argument);
  void *argument;
} Observed;

static FlowObserver *observer;

void network_observe(FlowObserver *given) { observer = given; }

static void tell_observer(Observed *observed, bool ended)
{
  platform_route(platform, observed->report.from, observed->report.to, &route);
  if (observer)
    observer(&observed->report, ended);
}

static void observed_latency_over(Event *event)
{
  Flow *flow = CONTAINER_OF(event, Flow, share.event);
  Observed *observed = flow->argument;
  observed->report.started = clock_now;
  tell_observer(observed, false);
  share_start(&flow->share);
}

static void observed_arrived(void *argument)
{
  Observed observed = *(Observed *)argument;
  pool_give(argument, sizeof observed);
  tell_observer(&observed, true);
  observed.arrived(observed.argument);
}

static COLD void observe(Flow *flow, HostId from, HostId to, double bytes)
{
  Observed *observed = pool_take(sizeof *observed);
  *observed = (Observed){{from, to, bytes, clock_now, 0, &route, 1}, flow->arrived, flow->argument};
  flow->arrived = observed_arrived;
  flow->argument = observed;
  flow->share.event.fire = observed_latency_over;
}

void network_transfer(HostId from, HostId to, double bytes, void (*arrived)(void *argument), void *argument)
{
  platform_route(platform, from, to, &route);
  if (settings.cross_traffic)
    platform_route(platform, to, from, &reverse);

  double latency = route.latency, seconds_a_byte = 0, bound = INFINITY;
  for (size_t i = 0; i < route.links.count; i++) {
    const Link *link = link_at(route.links.items[i]);
    latency += link->latency;
    seconds_a_byte += 1 / link->resource.capacity;
    bound = LESSER(bound, link->resource.capacity);
  }
  if (settings.tcp_gamma > 0 && 2 * latency * bound > settings.tcp_gamma)
    bound = settings.tcp_gamma / (2 * latency);
  double penalty = latency > 0 ? latency + settings.weight_s * seconds_a_byte : 1;

  size_t allocated = sizeof(Flow) + (route.links.count + reverse.links.count) * sizeof(Use);
  Flow *flow = pool_take(allocated);
  flow->arrived = arrived;
  flow->argument = argument;
  flow->allocated = allocated;
  Share *share = &flow->share;
  share->uses = flow->uses;
  share->use_count = 0;
  share->done = flow_done;
  load_route(flow, &route, 1, 1 / penalty);
  double reverse_bound = load_route(flow, &reverse, CROSS_TRAFFIC_LOAD, 1 / penalty);
  share->ceiling = LESSER(bound, reverse_bound) * penalty;
  share->work = bytes * penalty / piecewise_at(&settings.bandwidth_factor.function, bytes);

  share->event = (Event){.fire = latency_over};
  if (UNLIKELY(observer))
    observe(flow, from, to, bytes);
  if (latency > 0) {
    event_schedule(&share->event, clock_now + latency * piecewise_at(&settings.latency_factor.function, bytes));
  } else {
    share->event.fire(&share->event);
  }
}
