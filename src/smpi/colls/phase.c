/* Collectives within collectives. A phase shares the tag of its call: each pair of ranks goes through the phases in the
 * same order, so their messages cannot be mistaken for one another. */
#include "smpi/colls/registry.h"
#include "smpi/colls/run.h"

static Buffer or_empty(Buffer buffer) { return buffer.type ? buffer : buffer_empty(); }

static int64_t bytes_of(const Coll *c)
{
  switch (c->collective) {
  case COLLECTIVE_bcast:
  case COLLECTIVE_reduce_scatter_block: return c->recv.bytes;
  case COLLECTIVE_scatter: return c->rank == c->root ? c->send.bytes / c->size : c->recv.bytes;
  case COLLECTIVE_allgather:
  case COLLECTIVE_alltoall: return c->recv.bytes / c->size;
  case COLLECTIVE_gather:
  case COLLECTIVE_reduce:
  case COLLECTIVE_allreduce:
  case COLLECTIVE_scan:
  case COLLECTIVE_exscan: return c->send.bytes;
  default: return 0;
  }
}

static bool reduces_in_place(const Coll *c)
{
  return collective_reduces(c->collective) && c->recv.bytes && c->send.base == c->recv.base &&
         c->send.offset == c->recv.offset;
}

void coll_phase(Coll *c, const Phase *phase)
{
  const Team *team = phase->team.size ? &phase->team : NULL;
  if (team && team->rank == NOBODY)
    return;
  Coll inner = {.collective = phase->collective,
                .rank = team ? team->rank : c->rank,
                .size = team ? team->size : c->size,
                .root = phase->root,
                .send = or_empty(phase->send),
                .recv = or_empty(phase->recv),
                .send_blocks = phase->send_blocks,
                .recv_blocks = phase->recv_blocks,
                .op = c->op,
                .segment_bytes = phase->segment_bytes,
                .radix = phase->radix,
                .variant = phase->variant,
                .lane = c->lane,
                .comm = c->comm,
                .peers = c->peers,
                .outer = c,
                .work = c->work,
                .team = team,
                .tag = c->tag};
  if (phase->local) {
    inner.rank = team ? team->rank : c->comm->rank;
    inner.size = team ? team->size : c->comm->group->size;
    inner.peers = c->comm->group;
    inner.tag |= (int64_t)1 << TAG_LOCAL_SHIFT;
  }
  inner.bytes = bytes_of(&inner);
  inner.input_in_place = reduces_in_place(&inner);
  const Algorithm unlisted = {.run = phase->run};
  int error = coll_run(&inner, phase->run         ? &unlisted
                               : phase->algorithm ? registry_select_named(&inner, phase->algorithm)
                                                  : registry_select(&inner, false));
  if (error)
    c->error = error;
}

void coll_call(Coll *c, Collective collective, Buffer send, Buffer recv, int64_t bytes, int root)
{
  if (bytes || collective == COLLECTIVE_barrier)
    coll_phase(c, &(Phase){.collective = collective, .send = send, .recv = recv, .root = root});
}
