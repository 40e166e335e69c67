/* Data crosses between the groups' first ranks where it can, and spreads within a group by the run's algorithms. */
#include "smpi/colls/inter/inter.h"

#include "smpi/colls/operand.h"
#include "smpi/colls/registry.h"

static void swap_between_leaders(Coll *c, Buffer out, Buffer in)
{
  if (c->rank == 0)
    coll_sendrecv(c, out, 0, in, 0);
}

static Buffer leader_scratch(Coll *c) { return c->rank == 0 ? coll_scratch(c, c->send) : buffer_window(c->send, 0, 0); }

/* Only the leader gets the result. */
static Buffer reduce_own_group(Coll *c)
{
  Buffer result = leader_scratch(c);
  PHASE(c, reduce, .local = true, .send = c->send, .recv = result);
  return result;
}

static void barrier(Coll *c)
{
  PHASE(c, barrier, .local = true);
  swap_between_leaders(c, buffer_empty(), buffer_empty());
  PHASE(c, barrier, .local = true);
}

static void bcast(Coll *c)
{
  if (c->root == MPI_ROOT) {
    coll_send(c, c->recv, 0);
  } else if (c->root != MPI_PROC_NULL) {
    coll_recv(c, c->recv, c->rank == 0 ? c->root : NOBODY);
    PHASE(c, bcast, .local = true, .recv = c->recv);
  }
}

static void gather(Coll *c)
{
  if (c->root != MPI_ROOT)
    coll_send(c, c->send, c->root);
  for (int from = 0; c->root == MPI_ROOT && from < c->peers->size; from++)
    coll_irecv(c, received_block(c, from, c->peers->size), from);
}

static void scatter(Coll *c)
{
  if (c->root != MPI_ROOT)
    coll_recv(c, c->recv, c->root);
  for (int to = 0; c->root == MPI_ROOT && to < c->peers->size; to++)
    coll_isend(c, sent_block(c, to, c->peers->size), to);
}

static void allgather(Coll *c)
{
  int remote = c->peers->size;
  int64_t total = 0;
  for (int from = 0; from < remote; from++)
    total += received_block(c, from, remote).bytes;
  Buffer packed = coll_scratch_bytes(c, total), rest = packed;
  for (int from = 0; c->rank == 0 && from < remote; from++) {
    int64_t bytes = received_block(c, from, remote).bytes;
    coll_irecv(c, buffer_window(rest, 0, bytes), from);
    rest = buffer_after(rest, bytes);
  }
  coll_isend(c, c->send, 0);
  coll_wait_all(c);
  PHASE(c, bcast, .local = true, .recv = packed);
  for (int from = 0; from < remote; from++) {
    Buffer block = received_block(c, from, remote);
    coll_copy(c, block, buffer_window(packed, 0, block.bytes));
    packed = buffer_after(packed, block.bytes);
  }
}

static void alltoall(Coll *c)
{
  int remote = c->peers->size, steps = GREATER(c->size, remote);
  for (int step = 0; step < steps; step++) {
    int to = (c->rank + step) % steps, from = (c->rank - step + steps) % steps;
    coll_sendrecv(c, to < remote ? sent_block(c, to, remote) : buffer_empty(), to < remote ? to : NOBODY,
                  from < remote ? received_block(c, from, remote) : buffer_empty(), from < remote ? from : NOBODY);
  }
}

static void reduce(Coll *c)
{
  if (c->root == MPI_ROOT)
    coll_recv(c, c->recv, 0);
  else if (c->root != MPI_PROC_NULL)
    coll_send(c, reduce_own_group(c), c->rank == 0 ? c->root : NOBODY);
}

static void allreduce(Coll *c)
{
  swap_between_leaders(c, reduce_own_group(c), c->recv);
  PHASE(c, bcast, .local = true, .recv = c->recv);
}

static void reduce_scatter(Coll *c)
{
  Buffer theirs = leader_scratch(c);
  swap_between_leaders(c, reduce_own_group(c), theirs);
  if (c->send_blocks.counts.items)
    PHASE(c, scatterv, .local = true, .send = theirs, .send_blocks = c->send_blocks, .recv = c->recv);
  else
    PHASE(c, scatter, .local = true, .send = theirs, .recv = c->recv);
}

#define ROW(collective, function) [COLLECTIVE_##collective] = {.name = "intercommunicator", .run = (function)}

static const Algorithm algorithms[COLLECTIVE_COUNT] = {
    ROW(barrier, barrier),
    ROW(bcast, bcast),
    ROW(gather, gather),
    ROW(gatherv, gather),
    ROW(scatter, scatter),
    ROW(scatterv, scatter),
    ROW(allgather, allgather),
    ROW(allgatherv, allgather),
    ROW(alltoall, alltoall),
    ROW(alltoallv, alltoall),
    ROW(alltoallw, alltoall),
    ROW(reduce, reduce),
    ROW(allreduce, allreduce),
    ROW(reduce_scatter, reduce_scatter),
    ROW(reduce_scatter_block, reduce_scatter),
};

int inter_launch(Coll *c, Launch launch)
{
  if (algorithms[c->collective].run)
    return coll_launch_algorithm(c, &algorithms[c->collective], launch);
  coll_free_scratch(c);
  return FAIL(MPI_ERR_COMM, "a scan needs an intracommunicator");
}
