/* Flows that an observer hears of, or whose links follow profiles. Such a flow wakes when one of its links is due to
 * change, and enters the solver afresh with what it has left. All flows on that link do so at the same instant. */
#include "kernel/cpu.h"
#include "kernel/flow.h"
#include "platform/profile.h"

typedef struct {
  Transfer transfer;
  Event event; /* the end of its latency, then the next change */
  Flow *flow;  /* NULL during its latency */
  double left; /* the fraction of its bytes that remained when `flow` began */
  double work; /* of `flow` at that time */
  double sent, started;
} Tracked;

static double refresh_route(const Transfer *transfer, const Route *route, double until)
{
  double time = clock_now + settings.precision;
  VECTOR_FOR_EACH (id, route->links) {
    char names[2][HOST_NAME_BYTES], name[LINK_NAME_BYTES];
    if (!platform_link_is_on(network.platform, *id, time, &until))
      fatal("the link '%s' is switched off at %.9g s, and a message from '%s' to '%s' needs it",
            platform_link_name(network.platform, *id, name), clock_now,
            platform_host_name(network.platform, transfer->from, names[0]),
            platform_host_name(network.platform, transfer->to, names[1]));
    LinkTraits traits = platform_link_at(network.platform, *id, time, &until);
    Link *link = link_at(*id);
    link->resource.capacity = traits.bandwidth;
    link->latency = traits.latency;
  }
  return until;
}

/* Finds the routes and brings their links up to date. Returns when that has to be done again. */
static double refresh(const Transfer *transfer)
{
  find_routes(transfer);
  if (!platform_has_profiles(network.platform))
    return INFINITY;
  double sender_until = cpu_require_on(transfer->from), receiver_until = cpu_require_on(transfer->to);
  double until = refresh_route(transfer, &network.route, LESSER(sender_until, receiver_until));
  return refresh_route(transfer, &network.reverse, until);
}

static void tell_observer(const Tracked *tracked, bool ended)
{
  const Transfer *transfer = &tracked->transfer;
  if (network.observer)
    network.observer(&(FlowReport){transfer->from, transfer->to, transfer->bytes, tracked->sent, tracked->started,
                                   &network.route, transfer->stripes},
                     ended);
}

static void flow_done(Share *share)
{
  Tracked *tracked = CONTAINER_OF(share, Flow, share)->argument;
  Transfer transfer = tracked->transfer;
  event_cancel(&tracked->event);
  flow_destroy(tracked->flow);
  if (network.observer)
    find_routes(&transfer);
  tell_observer(tracked, true);
  pool_give(tracked, sizeof *tracked);
  transfer.arrived(transfer.argument);
}

static void resume(Event *event)
{
  Tracked *tracked = CONTAINER_OF(event, Tracked, event);
  Flow *former = tracked->flow;
  if (former) {
    share_stop(&former->share);
    tracked->left *= former->share.work > 0 ? former->share.work / tracked->work : 0;
    flow_destroy(former);
  }
  double until = refresh(&tracked->transfer);
  Flow *flow = tracked->flow = flow_create(&tracked->transfer, route_cost(tracked->transfer.stripes));
  flow->argument = tracked;
  flow->share.done = flow_done;
  tracked->work = flow->share.work *= tracked->left;
  if (!former) {
    tracked->started = clock_now;
    tell_observer(tracked, false);
  }
  share_start(&flow->share);
  if (until < INFINITY)
    event_schedule(event, until);
}

/* A link that goes off and on again during the latency must not pass unseen. */
static void wait_out_latency(Event *event)
{
  Tracked *tracked = CONTAINER_OF(event, Tracked, event);
  if (clock_has_reached(tracked->started)) {
    event->fire = resume;
    resume(event);
    return;
  }
  double until = refresh(&tracked->transfer);
  event_schedule(event, LESSER(until, tracked->started));
}

void tracked_flow_start(const Transfer *transfer, double delay)
{
  Tracked *tracked = pool_take(sizeof *tracked);
  *tracked = (Tracked){*transfer, .event.fire = wait_out_latency, .left = 1, .sent = clock_now};
  double until = refresh(transfer);
  tracked->started = clock_now + delay + latency_phase(transfer, route_cost(transfer->stripes));
  if (tracked->started > clock_now)
    event_schedule(&tracked->event, LESSER(until, tracked->started));
  else
    wait_out_latency(&tracked->event);
}
