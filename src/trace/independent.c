/* Records what the ranks ask for, in terms of transfers and collectives, so that every kind of send and of wait comes
 * down to a few actions. A wait is written where a request is found complete, so polling leaves no trace. */
#include "trace/independent.h"

#include "base/hash.h"
#include "base/pool.h"
#include "smpi/colls/registry.h"
#include "smpi/colls/run.h"
#include "smpi/core/call.h"
#include "smpi/core/milestone.h"
#include "smpi/p2p/message.h"
#include "trace/output.h"

#include <stdio.h>

/* What a later wait calls an operation. */
typedef struct {
  int from, to, tag;
} Ticket;

typedef struct {
  size_t outstanding;
  VECTOR(Ticket) done; /* in the current call */
  double call_start;
  double idle; /* seconds of sleep that are not written yet */
  const MPI_Request *collective_request;
  int collectives;
  bool explained; /* the call's actions account for its time */
} Recording;

const TracedCollective traced_collectives[COLLECTIVE_COUNT] = {
    [COLLECTIVE_allgather] = {"allgather", "nmtu"},
    [COLLECTIVE_allgatherv] = {"allgatherv", "iotu"},
    [COLLECTIVE_allreduce] = {"allreduce", "nft"},
    [COLLECTIVE_alltoall] = {"alltoall", "nmtu"},
    [COLLECTIVE_alltoallv] = {"alltoallv", "SRtu"},
    [COLLECTIVE_alltoallw] = {"alltoallv", "SRtu"},
    [COLLECTIVE_barrier] = {"barrier", ""},
    [COLLECTIVE_bcast] = {"bcast", "nrt"},
    [COLLECTIVE_exscan] = {"exscan", "nft"},
    [COLLECTIVE_gather] = {"gather", "nmrtu"},
    [COLLECTIVE_gatherv] = {"gatherv", "iortu"},
    [COLLECTIVE_reduce] = {"reduce", "nfrt"},
    [COLLECTIVE_reduce_scatter] = {"reducescatter", "sft"},
    [COLLECTIVE_reduce_scatter_block] = {"reducescatterblock", "nft"},
    [COLLECTIVE_scan] = {"scan", "nft"},
    [COLLECTIVE_scatter] = {"scatter", "nmrtu"},
    [COLLECTIVE_scatterv] = {"scatterv", "sjrtu"},
};

static Output *list, *actions;
static VECTOR(Recording) recordings;
static Map tickets; /* by request */

static Recording *recording_of(const Rank *rank)
{
  while (recordings.count < rank_table.count)
    VECTOR_PUSH(recordings, (Recording){0});
  return &recordings.items[rank->process.id];
}

static void number(int64_t value)
{
  output_advance(actions, value < 0 ? put_number(PUT(actions->cursor, " -"), (uint64_t)-value)
                                    : put_number(PUT(actions->cursor, " "), (uint64_t)value));
}

static void end(void) { output_advance(actions, PUT(actions->cursor, "\n")); }

static void put_name(const Rank *rank, const char *prefix, const char *action)
{
  char *at = PUT(put_number(actions->cursor, (uint64_t)rank->process.id), " ");
  output_advance(actions, stpcpy(stpcpy(at, prefix), action));
}

static void put_amount(const Rank *rank, const char *action, double amount)
{
  put_name(rank, "", action);
  output_advance(actions, actions->cursor + sprintf(actions->cursor, " %.12g\n", amount));
}

static void begin(const Rank *rank, const char *prefix, const char *action)
{
  Recording *recording = recording_of(rank);
  if (recording->idle > 0)
    put_amount(rank, "sleep", recording->idle);
  recording->idle = 0;
  recording->explained = true;
  put_name(rank, prefix, action);
}

static void computed(double flops, double seconds_slept)
{
  recording_of(rank_current())->idle += seconds_slept;
  if (flops > 0)
    put_amount(rank_current(), "compute", flops);
}

/* ---- Requests ---- */

static void issue(const Request *request, Ticket ticket)
{
  Recording *recording = recording_of(request->owner);
  recording->outstanding++;
  if (request->class == &transfer_class)
    VECTOR_PUSH(recording->done, ticket);
  else
    map_put(&tickets, (uintptr_t)request, (uintptr_t)memcpy(pool_take(sizeof ticket), &ticket, sizeof ticket));
}

static bool withdraw(const Request *request, Ticket *ticket)
{
  Ticket *kept = (Ticket *)(uintptr_t)map_get(&tickets, (uintptr_t)request);
  if (kept) {
    *ticket = *kept;
    map_remove(&tickets, (uintptr_t)request);
    pool_give(kept, sizeof *kept);
  }
  return kept;
}

static void put_ticket(const Rank *rank, const char *action, Ticket ticket)
{
  begin(rank, "", action);
  number(ticket.from);
  number(ticket.to);
  number(ticket.tag);
  end();
}

static void request_collected(const Request *request)
{
  Recording *recording = recording_of(request->owner);
  Ticket ticket;
  if (!withdraw(request, &ticket))
    return;
  if (status_is_cancelled(&request->status))
    put_ticket(request->owner, "cancel", ticket);
  VECTOR_PUSH(recording->done, ticket);
}

static void request_freed(const Request *request)
{
  Ticket ticket;
  if (!withdraw(request, &ticket))
    return;
  if (status_is_cancelled(&request->status))
    put_ticket(request->owner, "cancel", ticket);
  put_ticket(request->owner, "free", ticket);
  recording_of(request->owner)->outstanding--;
}

static void put_waits(const Rank *rank, Recording *recording)
{
  if (recording->done.count > 1 && recording->done.count == recording->outstanding) {
    begin(rank, "", "waitall");
    number((int64_t)recording->outstanding);
    end();
  } else {
    VECTOR_FOR_EACH (ticket, recording->done)
      put_ticket(rank, "wait", *ticket);
  }
  recording->outstanding -= recording->done.count;
  recording->done.count = 0;
}

/* ---- Messages ---- */

static void put_message(const Rank *rank, int peer, int tag, int64_t bytes, uint32_t context)
{
  number(peer);
  number(tag);
  number(bytes);
  number(TRACED_BYTE);
  if (context != rank->world->context)
    output_advance(actions, put_number(PUT(actions->cursor, " comm="), context));
  end();
}

static void message_sent(const Message *message)
{
  Envelope envelope = message->queued.envelope;
  unsigned mode = notes_of(message)->mode;
  if (!envelope_is_users(envelope))
    return;
  /* A copy within the rank is free only as half of one action. */
  if (mode & SEND_LOCAL) {
    recording_of(message->sender)->explained = true;
    return;
  }
  Ticket ticket = {message->sender->process.id, message->receiver->process.id, (int)envelope.tag};
  begin(message->sender, mode & SEND_NONBLOCKING ? "i" : "",
        mode & SEND_SYNCHRONOUS ? "ssend"
        : mode & SEND_BUFFERED  ? "bsend"
                                : "send");
  put_message(message->sender, ticket.to, ticket.tag, message->bytes, envelope.context);
  if (mode & SEND_NONBLOCKING)
    issue(&message->send->request, ticket);
}

static void receive_posted(const Transfer *receive)
{
  Envelope envelope = receive->posted.envelope;
  const Request *request = &receive->request;
  const Rank *rank = request->owner;
  Recording *recording = recording_of(rank);
  bool within_call = request->class == &transfer_class, blocking = within_call && !recording->done.count;
  if (!envelope_is_users(envelope) || (blocking && recording->explained))
    return;
  Ticket ticket = {TRACED_ANY_SOURCE, rank->process.id, envelope.tag < 0 ? TRACED_ANY_TAG : (int)envelope.tag};
  if (envelope.source >= 0 && request->comm)
    ticket.from = group_member_at(request->comm->peers, envelope.source);
  begin(rank, blocking ? "" : "i", "recv");
  put_message(rank, ticket.from, ticket.tag, receive->buffer.bytes, envelope.context);
  if (!blocking)
    issue(request, ticket);
}

/* ---- Collectives ---- */

/* Algorithms cut reductions at whole elements, so the size of those is kept where SimGrid has a type of that size. */
static int type_of(const Datatype *type, int64_t *size)
{
  static const int types[] = {[2] = TRACED_SHORT, [4] = TRACED_INT, [16] = TRACED_LONG_DOUBLE};
  int known = type->size < (MPI_Count)LENGTH(types) ? types[type->size] : 0;
  *size = known || type->size == 8 ? type->size : 1;
  return known ? known : type->size == 8 ? TRACED_DOUBLE : TRACED_BYTE;
}

/* A list of counts, after their sum if `summed`. Ranks that have no such table write zeros. */
static void put_counts(const Coll *c, Buffer (*block)(const Coll *c, int rank), int64_t size, bool summed)
{
  int64_t sum = 0;
  for (int rank = 0; summed && rank < c->size; rank++)
    sum += block(c, rank).bytes / size;
  if (summed)
    number(sum);
  for (int rank = 0; rank < c->size; rank++)
    number(block(c, rank).bytes / size);
}

static void put_fields(const Coll *c, const char *fields)
{
  int64_t size = 1;
  bool mixed = strpbrk(fields, "SRso") && !c->op;
  int type = mixed ? TRACED_BYTE : type_of(c->send.bytes ? c->send.type : c->recv.type, &size);
  if (c->bytes % size)
    type = type_of(byte_type(), &size);
  for (; *fields; fields++) {
    switch (*fields) {
    case 'n':
    case 'm': number(c->bytes / size); break;
    case 'i': number(c->send.bytes); break;
    case 'j': number(c->recv.bytes); break;
    case 'f': number(0); break;
    case 'r': number(c->root); break;
    case 's':
    case 'S': put_counts(c, coll_send_block, size, *fields == 'S'); break;
    case 'o':
    case 'R': put_counts(c, coll_recv_block, size, *fields == 'R'); break;
    default: number(type);
    }
  }
}

static uint64_t define_group(const Rank *rank, const Group *group)
{
  static Map numbers;
  uint64_t key = hash_pair(group->hash, (uint64_t)group->size);
  if (map_get(&numbers, key))
    return map_get(&numbers, key);
  map_put(&numbers, key, numbers.used + 1);
  begin(rank, "", "group");
  number((int64_t)numbers.used);
  for (int member = 0; member < group->size; member++)
    number(group_member_at(group, member));
  end();
  return numbers.used;
}

static bool is_in(const Call *call, const char *word) { return strstr(call->info->name, word); }

static void collective_called(const Coll *c, uint32_t sequence, const Algorithm *algorithm, Launch launch)
{
  (void)sequence;
  (void)algorithm;
  const Rank *rank = rank_current();
  const Comm *comm = c->comm;
  if (actor_current != &rank->process.actor || comm->peers != comm->group || launch.persistent ||
      !traced_collectives[c->collective].name || is_in(rank->call, "eighbor") || is_in(rank->call, "MPI_Finalize"))
    return;
  /* Blocking calls come in one order on all ranks, whichever copy of the world they are on. */
  bool on_world = comm == rank->world || (comm->group == rank->world->group && !launch.request);
  uint64_t group = on_world ? 0 : define_group(rank, comm->group);
  const TracedCollective *form = &traced_collectives[c->collective];
  begin(rank, launch.request ? "i" : "", form->name);
  put_fields(c, form->fields);
  if (!on_world)
    output_advance(actions, put_number(PUT(put_number(PUT(actions->cursor, " comm="), comm->context), ":"), group));
  end();
  recording_of(rank)->collective_request = launch.request;
}

/* ---- Calls ---- */

static void call_entered(const Call *call)
{
  Recording *recording = recording_of(call->rank);
  recording->call_start = clock_now;
  recording->explained = false;
}

static void explain_as_sleep(const Call *call, Recording *recording)
{
  static Map warned;
  if (is_in(call, "robe") || is_in(call, "MPI_Test") || is_in(call, "MPI_Request_get_status"))
    return;
  recording->idle += clock_now - recording->call_start;
  if (!is_in(call, "MPI_Wtime") && !map_get(&warned, (uintptr_t)call->info))
    warning("a time-independent trace has no action for what %s does here, so its time is recorded as a sleep",
            call->info->name);
  map_put(&warned, (uintptr_t)call->info, true);
}

static void call_left(const Call *call)
{
  Recording *recording = recording_of(call->rank);
  if (recording->collective_request)
    issue(object_find(*recording->collective_request, OBJECT_REQUEST),
          (Ticket){TRACED_NOBODY, TRACED_NOBODY, recording->collectives++});
  recording->collective_request = NULL;
  put_waits(call->rank, recording);
  if (recording->explained)
    return;
  const char *name = call->info->name;
  bool init = strcmp(name, "MPI_Init") == 0 || strcmp(name, "MPI_Init_thread") == 0;
  if (init || strcmp(name, "MPI_Finalize") == 0) {
    begin(call->rank, "", init ? "init" : "finalize");
    end();
  } else if (clock_now > recording->call_start) {
    explain_as_sleep(call, recording);
  }
}

static void finish(void)
{
  output_finish(actions);
  output_finish(list);
}

void independent_record(const char *path)
{
  char *name = xformat("%s.actions", path);
  list = output_create(path);
  actions = output_create(name);
  output_print(list, "%s\n", name);
  free(name);
  observer_add((Observer){.call_entered = call_entered,
                          .call_left = call_left,
                          .message_sent = message_sent,
                          .receive_posted = receive_posted,
                          .request_collected = request_collected,
                          .request_freed = request_freed});
  coll_observe((CollObserver){.called = collective_called});
  compute_observer = computed;
  milestone_subscribe(MILESTONE_END, finish);
}
