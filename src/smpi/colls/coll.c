#include "smpi/colls/coll.h"

#include "base/pool.h"
#include "smpi/colls/registry.h"
#include "smpi/colls/run.h"

struct Pending {
  Transfer transfer;
  ListNode node;
};

struct Scratch {
  Scratch *next;
  void *memory;
};

static Buffer block(const Coll *c, Buffer whole, const BlockTable *table, int rank)
{
  if (!table->counts.items)
    return buffer_window(whole, rank * c->bytes, c->bytes);
  Datatype *type = table->types ? table->types[rank] : whole.type;
  MPI_Aint offset = counts_at(table->displacements, rank) * (table->types ? 1 : type->extent);
  return buffer_of((char *)((uintptr_t)whole.base + (uintptr_t)offset), counts_at(table->counts, rank), type);
}

Buffer coll_send_block(const Coll *c, int rank) { return block(c, c->send, &c->send_blocks, rank); }

Buffer coll_recv_block(const Coll *c, int rank) { return block(c, c->recv, &c->recv_blocks, rank); }

void coll_own(Coll *c, void *memory)
{
  Scratch *scratch = pool_take(sizeof *scratch);
  *scratch = (Scratch){c->scratch, memory};
  c->scratch = scratch;
}

void coll_free_scratch(Coll *c)
{
  for (Scratch *scratch; (scratch = c->scratch);) {
    c->scratch = scratch->next;
    free(scratch->memory);
    pool_give(scratch, sizeof *scratch);
  }
}

Buffer coll_scratch(Coll *c, Buffer like)
{
  void *memory;
  Buffer buffer = buffer_allocate(buffer_count(like), like.type, &memory);
  coll_own(c, memory);
  return buffer;
}

Buffer coll_scratch_bytes(Coll *c, int64_t bytes)
{
  bool hollow = c->send.type->hollow || c->recv.type->hollow;
  return coll_scratch(c, hollow ? buffer_hollow(bytes) : buffer_of_bytes(NULL, bytes));
}

void coll_copy(Coll *c, Buffer to, Buffer from)
{
  const Globals *globals = rank_globals(rank_current());
  if (from.bytes > to.bytes && !c->error)
    c->error = FAIL(MPI_ERR_TRUNCATE, "this rank's own %ld bytes have room for %ld", from.bytes, to.bytes);
  if (to.base != from.base || to.offset != from.offset || to.type != from.type)
    buffer_copy(globals, to, globals, from);
}

void coll_reduce(Coll *c, Buffer in, Buffer inout) { op_apply(c->op, rank_globals(rank_current()), in, inout); }

static inline Envelope envelope(const Coll *c, int source)
{
  return (Envelope){c->comm->context + CONTEXT_COLLECTIVE, source, c->tag | c->lane};
}

static inline void note(Coll *c, int error)
{
  if (UNLIKELY(error))
    c->error = error;
}

void coll_send(Coll *c, Buffer buffer, int to)
{
  Transfer send;
  transfer_init(&send, &transfer_class, NULL, buffer);
  transfer_send(&send, comm_peer(c->comm, to), envelope(c, c->rank), SEND_STANDARD);
  transfer_wait(&send);
}

void coll_recv(Coll *c, Buffer buffer, int from)
{
  Transfer receive;
  transfer_init(&receive, &transfer_class, NULL, buffer);
  transfer_receive(&receive, envelope(c, from));
  note(c, transfer_wait(&receive));
}

void coll_sendrecv(Coll *c, Buffer out, int to, Buffer in, int from)
{
  Transfer send, receive;
  transfer_init(&send, &transfer_class, NULL, out);
  transfer_init(&receive, &transfer_class, NULL, in);
  note(c, transfer_exchange(&send, comm_peer(c->comm, to), envelope(c, c->rank), &receive, envelope(c, from)));
}

static Pending *add_pending(Coll *c, Buffer buffer)
{
  Pending *pending = pool_take(sizeof *pending);
  transfer_init(&pending->transfer, &transfer_class, NULL, buffer);
  list_append(&c->pending, &pending->node);
  return pending;
}

Pending *coll_isend(Coll *c, Buffer buffer, int to)
{
  Pending *pending = add_pending(c, buffer);
  transfer_send(&pending->transfer, comm_peer(c->comm, to), envelope(c, c->rank), SEND_NONBLOCKING);
  return pending;
}

Pending *coll_irecv(Coll *c, Buffer buffer, int from)
{
  Pending *pending = add_pending(c, buffer);
  transfer_receive(&pending->transfer, envelope(c, from));
  return pending;
}

void coll_wait(Coll *c, Pending *pending)
{
  note(c, transfer_wait(&pending->transfer));
  list_remove(&c->pending, &pending->node);
  pool_give(pending, sizeof *pending);
}

void coll_wait_all(Coll *c)
{
  if (!c->pending.first)
    return;
  Waiter waiter = waiter_create();
  LIST_FOR_EACH (node, c->pending)
    waiter_add(&waiter, &CONTAINER_OF(node, Pending, node)->transfer.request);
  waiter_wait(&waiter);
  /* Ranks that are due at this same instant may still take a lent payload, which saves copying it. */
  if (rank_current()->lent_payloads && actors_ready())
    actor_yield();
  while (c->pending.first)
    coll_wait(c, CONTAINER_OF(c->pending.first, Pending, node));
}

Notice coll_probe(Coll *c, bool wait)
{
  const Message *message = (wait ? message_await : message_find)(envelope(c, MPI_ANY_SOURCE));
  if (!message)
    return (Notice){.from = MPI_UNDEFINED};
  MPI_Status status = message_status(message);
  return (Notice){status.MPI_SOURCE, status_bytes(&status)};
}

void coll_charge_probes(int64_t count) { actor_sleep((double)count * settings.probe_delay); }

void coll_call(Coll *c, Collective collective, Buffer send, Buffer recv, int64_t bytes, int root)
{
  Coll inner = {.collective = collective,
                .rank = c->rank,
                .size = c->size,
                .root = root,
                .send = send,
                .recv = recv,
                .bytes = bytes,
                .op = c->op,
                .lane = c->lane,
                .comm = c->comm,
                .tag = c->tag};
  note(c, coll_run(&inner, registry_select(&inner, false)));
}
