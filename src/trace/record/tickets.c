/* A wait is written where a request is found complete, so polling leaves no trace. */
#include "base/pool.h"
#include "trace/record/actions.h"

static Map tickets; /* by request */
static Map numbers; /* of persistent operations, from 1, by request */

static void bind(const Request *request, Ticket *ticket)
{
  ticket->sibling = (Ticket *)(uintptr_t)map_get(&tickets, (uintptr_t)request);
  map_put(&tickets, (uintptr_t)request, (uintptr_t)ticket);
}

void ticket_issue(const Rank *rank, const Request *request, int from, int to, int tag)
{
  Recording *recording = recording_of(rank);
  Ticket *ticket = pool_take(sizeof *ticket);
  *ticket = (Ticket){.from = from, .to = to, .tag = tag};
  list_append(&recording->outstanding, &ticket->node);
  recording->outstanding_count++;
  if (request)
    bind(request, ticket);
  else
    VECTOR_PUSH(recording->done, ticket);
}

int ticket_number(const Request *request) { return (int)map_get(&numbers, (uintptr_t)request) - 1; }

static Ticket *withdraw(const Request *request)
{
  Ticket *ticket = (Ticket *)(uintptr_t)map_get(&tickets, (uintptr_t)request);
  if (ticket)
    map_remove(&tickets, (uintptr_t)request);
  return ticket;
}

static void retire(Recording *recording, Ticket *ticket)
{
  list_remove(&recording->outstanding, &ticket->node);
  recording->outstanding_count--;
  pool_give(ticket, sizeof *ticket);
}

static void put_ticket(const Rank *rank, const char *action, const Ticket *ticket)
{
  int64_t older_namesakes = 0;
  for (const ListNode *node = ticket->node.previous; node; node = node->previous) {
    const Ticket *older = CONTAINER_OF(node, Ticket, node);
    older_namesakes += older->from == ticket->from && older->to == ticket->to && older->tag == ticket->tag;
  }
  action_begin(rank, action);
  action_number(ticket->from);
  action_number(ticket->to);
  action_number(ticket->tag);
  if (older_namesakes)
    action_number(older_namesakes);
  action_end();
}

static void request_published(const Request *request) { recording_of(request->owner)->published = request; }

static void request_started(const Request *request)
{
  int number = ticket_number(request);
  if (number < 0)
    return;
  action_begin(request->owner, "start");
  action_number(number);
  action_end();
  ticket_issue(request->owner, request, TRACED_NOBODY, TRACED_NOBODY, number);
}

static void request_collected(const Request *request)
{
  Ticket *ticket = withdraw(request);
  if (ticket && status_is_cancelled(&request->status))
    put_ticket(request->owner, "cancel", ticket);
  for (; ticket; ticket = ticket->sibling)
    VECTOR_PUSH(recording_of(request->owner)->done, ticket);
}

static void request_freed(const Request *request)
{
  Ticket *ticket = withdraw(request);
  if (recording_of(request->owner)->published == request) /* as in MPI_Mrecv */
    recording_of(request->owner)->published = NULL;
  int number = request->persistent ? ticket_number(request) : -1;
  if (number >= 0) {
    map_remove(&numbers, (uintptr_t)request);
    if (!ticket)
      put_ticket(request->owner, "free", &(Ticket){.from = TRACED_NOBODY, .to = TRACED_NOBODY, .tag = number});
  }
  if (ticket && status_is_cancelled(&request->status))
    put_ticket(request->owner, "cancel", ticket);
  for (Ticket *next; ticket; ticket = next) {
    next = ticket->sibling;
    put_ticket(request->owner, "free", ticket);
    retire(recording_of(request->owner), ticket);
  }
}

static void number_request(const Rank *rank, const Request *request)
{
  int number = recording_of(rank)->numbered++;
  if (request->persistent)
    map_put(&numbers, (uintptr_t)request, (uint64_t)number + 1);
  else
    ticket_issue(rank, request, TRACED_NOBODY, TRACED_NOBODY, number);
}

void tickets_settle(const Rank *rank)
{
  Recording *recording = recording_of(rank);
  if (recording->numbers_request)
    number_request(rank, recording->published);
  recording->numbers_request = false;
  bool all =
      !recording->published && recording->done.count > 1 && recording->done.count == recording->outstanding_count;
  if (all) {
    action_begin(rank, "waitall");
    action_number((int64_t)recording->outstanding_count);
    action_end();
  }
  VECTOR_FOR_EACH (ticket, recording->done) {
    if (recording->published) { /* the transfers of MPI_Isendrecv outlast the call */
      bind(recording->published, *ticket);
      continue;
    }
    if (!all)
      put_ticket(rank, "wait", *ticket);
    retire(recording, *ticket);
  }
  recording->done.count = 0;
}

void tickets_open(void)
{
  observer_add((Observer){.request_published = request_published,
                          .request_started = request_started,
                          .request_collected = request_collected,
                          .request_freed = request_freed});
}
