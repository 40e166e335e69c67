/* Turns what observers hear into the events of a trace, in the format that the file's extension names. */
#include "trace/recorder.h"
#include "smpi/colls/registry.h"
#include "smpi/colls/run.h"
#include "smpi/core/call.h"
#include "smpi/core/milestone.h"
#include "smpi/diagnosis/interrupt.h"
#include "smpi/p2p/message.h"
#include "trace/flows.h"
#include "trace/format.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>

typedef struct {
  VECTOR(const Region *) open; /* innermost last */
} Track;

static const TraceFormat *format; /* NULL once it is closed */
static VECTOR(Track) tracks;
static Map regions;    /* by the address of the name */
static Map link_flows; /* one more than their number */

char *put_clock(char *at, double per_second, int decimals)
{
  static double time = -1, scale;
  static char text[32];
  static size_t length;
  if (time != clock_now) {
    if (scale == 0)
      scale = per_second * pow(10, decimals);
    time = clock_now;
    length = (size_t)(put_decimal(text, (uint64_t)LESSER(time * scale + 0.5, 0x1p63), decimals) - text);
  }
  memcpy(at, text, sizeof text);
  return at + length;
}

static void add_new_ranks(void)
{
  while (tracks.count < rank_table.count) {
    const Process *process = &rank_table.items[tracks.count]->process;
    char name[HOST_NAME_BYTES];
    format->add_rank(process->id, process->host, platform_host_name(processes_platform(), process->host, name));
    VECTOR_PUSH(tracks, (Track){0});
  }
}

static void enter(int rank, const char *name)
{
  Region *region = (Region *)(uintptr_t)map_get(&regions, (uintptr_t)name);
  if (!region) {
    region = xmemdup(&(Region){(uint32_t)regions.used, name, strlen(name)}, sizeof *region);
    map_put(&regions, (uintptr_t)name, (uintptr_t)region);
    if (format->add_region)
      format->add_region(region);
  }
  VECTOR_PUSH(tracks.items[rank].open, region);
  format->enter(rank, region);
}

static void leave(int rank)
{
  Track *track = &tracks.items[rank];
  format->leave(rank, track->open.items[--track->open.count]);
}

static void call_entered(const Call *call)
{
  int rank = call->rank->process.id;
  if (!format || call->outer)
    return;
  add_new_ranks();
  if (tracks.items[rank].open.count)
    leave(rank);
  enter(rank, call->info->name);
}

static void call_left(const Call *call)
{
  if (!format || call->outer)
    return;
  leave(call->rank->process.id);
  if (settings.trace_computing && call->rank->stage == STAGE_INITIALIZED)
    enter(call->rank->process.id, "computing");
}

static bool is_in_call(void) { return actor_current == &process_current()->actor && rank_current()->call; }

static void algorithm_began(const Coll *c, uint32_t sequence, const Algorithm *algorithm, Launch launch)
{
  (void)c;
  (void)sequence;
  if (format && algorithm && !launch.request && is_in_call())
    enter(process_current()->id, algorithm->name);
}

static void algorithm_ended(const Coll *c, const Algorithm *algorithm, double start)
{
  (void)c;
  (void)start;
  if (format && algorithm && is_in_call() && tracks.items[process_current()->id].open.count > 1)
    leave(process_current()->id);
}

static inline bool make_arrow(const Message *message, Arrow *arrow)
{
  bool users = envelope_is_users(message->queued.envelope);
  *arrow = (Arrow){notes_of(message)->serial, message->sender->process.id, message->receiver->process.id,
                   users ? (int)message->queued.envelope.tag : -1, message->bytes};
  return format && (users || settings.trace_internals);
}

static void message_sent(const Message *message)
{
  Arrow arrow;
  if (make_arrow(message, &arrow)) {
    add_new_ranks();
    format->send(&arrow);
  }
}

static void message_received(const Message *message)
{
  Arrow arrow;
  if (make_arrow(message, &arrow))
    format->receive(&arrow);
}

static void flow_changed(const FlowReport *flow, bool ended)
{
  VECTOR_FOR_EACH (link, flow->route->links) {
    uint64_t known = map_get(&link_flows, *link), flows = ended ? known - 2 : GREATER(known, 1);
    map_put(&link_flows, *link, flows + 1);
    format->load(*link, flows, !known);
  }
}

/* The trace of a run that has failed shows how it got there. An interrupted one leaves any earlier file alone. */
static void close_trace(void)
{
  if (!format || process_is_forked || interrupt_happened())
    return;
  for (size_t rank = 0; rank < tracks.count; rank++)
    while (tracks.items[rank].open.count)
      leave((int)rank);
  const TraceFormat *closing = format;
  format = NULL;
  closing->close();
}

static const TraceFormat *format_of(const char *path)
{
  static const TraceFormat *const formats[] = {&paje_format, &chrome_format, &otf2_format};
  const char *extension = strrchr(path, '.');
  for (size_t i = 0; extension && i < LENGTH(formats); i++)
    if (strcasecmp(extension, formats[i]->extension) == 0)
      return formats[i];
  return &paje_format;
}

static char *read_comment(void)
{
  const char *path = settings.trace_comment_file;
  if (!*path)
    return xstrdup(settings.trace_comment);
  FILE *file = fopen(path, "r");
  char *text = NULL;
  bool empty = !file || getdelim(&text, &(size_t){0}, '\0', file) < 0;
  if (!file || ferror(file))
    fatal("cannot read the comment in '%s': %s", path, strerror(errno));
  fclose(file);
  char *comment = xformat("%s%s%s", settings.trace_comment, *settings.trace_comment ? "\n" : "", empty ? "" : text);
  free(text);
  return comment;
}

AT_MILESTONE(MILESTONE_START, start)
{
  if (settings.trace_format == TRACE_FORMAT_INDEPENDENT || (!settings.tracing && !*settings.trace_file))
    return;
  const char *path = *settings.trace_file ? settings.trace_file : "smpi_simgrid.trace";
  char *comment = read_comment();
  format = format_of(path);
  format->open(path, comment);
  free(comment);
  at_termination(close_trace);
  add_new_ranks();
  observer_add((Observer){.call_entered = call_entered,
                          .call_left = call_left,
                          .message_sent = message_sent,
                          .message_received = message_received});
  if (settings.trace_internals)
    coll_observe((CollObserver){.called = algorithm_began, .finished = algorithm_ended});
  if (settings.trace_links && format->load)
    flows_observe(flow_changed);
}

AT_MILESTONE(MILESTONE_END, end) { close_trace(); }
