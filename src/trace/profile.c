#include "trace/profile.h"

#include "base/hash.h"
#include "smpi/core/call.h"
#include "smpi/p2p/message.h"
#include "trace/flows.h"

enum { TIMELINE_BINS = 256, LOAD_BINS = 128 };

Profile profile = {.timeline.bins = TIMELINE_BINS, .load.bins = LOAD_BINS};
const char *const activity_names[ACTIVITY_COUNT] = {"computing", "transferring", "waiting"};

static Map site_places, link_places; /* in the profile's vectors, from 1 */

static RankProfile *profile_of(const Rank *rank)
{
  while (UNLIKELY(profile.ranks.count < rank_table.count))
    VECTOR_PUSH(profile.ranks, (RankProfile){.since = clock_now});
  return &profile.ranks.items[rank->process.id];
}

/* Ranks that are spawned later have none. */
static bool find_band(const Rank *rank, size_t *band)
{
  return profile.bands && (*band = (size_t)rank->process.id / profile.band_ranks) < profile.bands;
}

static bool is_held_up(const Rank *rank, const RankProfile *own)
{
  return own->in_call && (own->blocked || rank->process.failed_polls);
}

static void count_time(const Rank *rank, RankProfile *own, Activity activity)
{
  double seconds = clock_now - own->since;
  size_t band;
  own->seconds[activity] += seconds;
  profile.sites.items[own->site].seconds[activity] += seconds;
  own->path = path_extend(own->path, own->site * ACTIVITY_COUNT + activity, rank->process.id, seconds);
  if (find_band(rank, &band))
    chart_add(&profile.timeline, band * ACTIVITY_COUNT + activity, own->since, clock_now, seconds);
  own->since = clock_now;
}

/* Comes before each change of state. Computing is counted when the call that it leads up to is known. */
static RankProfile *settle(const Rank *rank)
{
  RankProfile *own = profile_of(rank);
  if (own->in_call && own->since < clock_now)
    count_time(rank, own, is_held_up(rank, own) && !own->flights ? ACTIVITY_WAIT : ACTIVITY_TRANSFER);
  return own;
}

static void call_entered(const Call *call)
{
  if (call->outer)
    return;
  uint64_t key = hash_pair((uintptr_t)call->info, (uintptr_t)call_site(call)), place = map_get(&site_places, key);
  if (!place) {
    VECTOR_PUSH(profile.sites, (SiteProfile){.call = call->info->name, .site = call_site(call)});
    map_put(&site_places, key, place = profile.sites.count);
  }
  RankProfile *own = profile_of(call->rank);
  own->site = (uint32_t)place - 1;
  profile.sites.items[own->site].calls++;
  if (own->since < clock_now)
    count_time(call->rank, own, ACTIVITY_COMPUTE);
  own->in_call = true;
}

static void call_left(const Call *call) { settle(call->rank)->in_call = call->outer; }

static void wait_began(const Rank *rank) { settle(rank)->blocked = true; }

static void wait_ended(const Rank *rank) { settle(rank)->blocked = false; }

/* The chain that has led the running rank to this instant. */
static PathNode *current_path(const Message *message)
{
  const Rank *rank = rank_current() == message->receiver ? message->receiver : message->sender;
  RankProfile *own = settle(rank);
  return path_extend(path_retain(own->path), own->site * ACTIVITY_COUNT + ACTIVITY_COMPUTE, rank->process.id,
                     clock_now - own->since);
}

/* A rank that is held up goes on because of what has just happened, and not of what it did before. */
static void adopt(const Rank *rank, RankProfile *own, PathNode *path)
{
  if (!is_held_up(rank, own))
    return;
  path_retain(path);
  path_release(own->path);
  own->path = path;
}

static void message_sent(const Message *message)
{
  size_t from, to;
  notes_of(message)->site = profile_of(message->sender)->site;
  profile.messages++;
  profile.bytes += (uint64_t)message->bytes;
  profile.sites.items[notes_of(message)->site].bytes += (uint64_t)message->bytes;
  if (find_band(message->sender, &from) && find_band(message->receiver, &to))
    profile.traffic[from][to] += (double)message->bytes;
  if (message->receiver->listeners.first) { /* it may be probing */
    PathNode *path = current_path(message);
    adopt(message->receiver, settle(message->receiver), path);
    path_release(path);
  }
}

static void message_launched(const Message *message)
{
  notes_of(message)->launch_time = clock_now;
  notes_of(message)->path = current_path(message);
  settle(message->receiver)->flights++;
  if (!message->detached)
    settle(message->sender)->flights++;
}

static void land(const Rank *rank, PathNode *path)
{
  RankProfile *own = settle(rank);
  own->flights--;
  adopt(rank, own, path);
}

static void message_arrived(const Message *message)
{
  const MessageNotes *notes = notes_of(message);
  PathNode *path = path_extend(notes->path, notes->site * ACTIVITY_COUNT + ACTIVITY_TRANSFER,
                               message->sender->process.id, clock_now - notes->launch_time);
  land(message->receiver, path);
  if (!message->detached)
    land(message->sender, path);
  path_release(path);
}

static void flow_changed(const FlowReport *flow, bool ended)
{
  VECTOR_FOR_EACH (id, flow->route->links) {
    uint64_t place = map_get(&link_places, *id);
    if (!place) {
      LinkProfile link = {.link = *id, .row = profile.links.count};
      VECTOR_PUSH(profile.links, link);
      map_put(&link_places, *id, place = profile.links.count);
    }
    LinkProfile *link = &profile.links.items[place - 1];
    link->flows = ended ? link->flows - 1 : link->flows + 1;
    link->most_flows = GREATER(link->most_flows, link->flows);
    if (ended)
      link->bytes += flow->bytes / flow->stripes;
    if (ended && profile.bands)
      chart_add(&profile.load, link->row, flow->started, clock_now, flow->bytes / flow->stripes);
  }
}

void profile_start(bool with_charts)
{
  profile_of(rank_with_id(0));
  if (with_charts) {
    profile.band_ranks = (rank_table.count + MOST_BANDS - 1) / MOST_BANDS;
    profile.bands = (rank_table.count + profile.band_ranks - 1) / profile.band_ranks;
  }
  observer_add((Observer){.call_entered = call_entered,
                          .call_left = call_left,
                          .wait_began = wait_began,
                          .wait_ended = wait_ended,
                          .message_sent = message_sent,
                          .message_launched = message_launched,
                          .message_arrived = message_arrived});
  flows_observe(flow_changed);
}

const RankProfile *profile_last_rank(void)
{
  const RankProfile *last = profile.ranks.items;
  VECTOR_FOR_EACH (rank, profile.ranks)
    if (rank->since > last->since)
      last = rank;
  return last;
}
