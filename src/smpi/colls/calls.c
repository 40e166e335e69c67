/* Checks the arguments of the collective calls, each on the ranks where it counts, and puts them in a Coll. */
#include "smpi/calls/collectives.h"
#include "smpi/colls/run.h"

/* The arguments that describe one buffer: `count` for each block, or else `counts` and `displacements`. */
typedef struct {
  const void *base;
  MPI_Datatype type;
  MPI_Count count;
  Counts counts, displacements;
  const MPI_Datatype *types;
  bool varying, many_types;
} Operand;

static Operand uniform(const void *base, MPI_Count count, MPI_Datatype type)
{
  return (Operand){.base = base, .type = type, .count = count};
}

static Operand varying(const void *base, Counts counts, Counts displacements, MPI_Datatype type)
{
  return (Operand){.base = base, .type = type, .counts = counts, .displacements = displacements, .varying = true};
}

static Operand mixed(const void *base, Counts counts, Counts displacements, const MPI_Datatype *types)
{
  Operand operand = varying(base, counts, displacements, MPI_BYTE);
  operand.types = types;
  operand.many_types = true;
  return operand;
}

/* Algorithms read these arrays while other ranks' globals are in place. */
static Counts out_of_globals(Coll *c, Counts counts)
{
  size_t bytes = (size_t)c->size * (counts.wide ? sizeof(MPI_Count) : sizeof(int));
  if (globals_may_overlap(counts.items, bytes)) {
    void *copy = xmemdup(counts.items, bytes);
    coll_own(c, copy);
    counts.items = copy;
  }
  return counts;
}

static int resolve_table(Coll *c, Operand operand, BlockTable *table)
{
  TRY(check_pointer(operand.counts.items, "the array of counts"));
  TRY(check_pointer(operand.displacements.items, "the array of displacements"));
  if (operand.many_types) {
    TRY(check_pointer(operand.types, "the array of datatypes"));
    coll_own(c, table->types = xcalloc((size_t)c->size, sizeof(Datatype *)));
  }
  for (int rank = 0; rank < c->size; rank++) {
    MPI_Count count = counts_at(operand.counts, rank);
    Buffer block = buffer_empty();
    /* With absolute displacements, a null base is MPI_BOTTOM. */
    const void *base = !operand.base && counts_at(operand.displacements, rank) ? &block : operand.base;
    if (count)
      TRY(buffer_resolve(base, count, table->types ? operand.types[rank] : operand.type, &block));
    if (table->types)
      table->types[rank] = block.type;
  }
  table->counts = out_of_globals(c, operand.counts);
  table->displacements = out_of_globals(c, operand.displacements);
  return MPI_SUCCESS;
}

/* A buffer with a block for each rank. */
static int resolve_blocks(Coll *c, Operand operand, Buffer *whole, BlockTable *table)
{
  TRY(buffer_resolve(operand.base, operand.count, operand.type, whole));
  if (operand.varying)
    return resolve_table(c, operand, table);
  c->bytes = whole->bytes;
  whole->bytes *= c->size;
  return MPI_SUCCESS;
}

static int resolve_one(Operand operand, Buffer *buffer)
{
  return buffer_resolve(operand.base, operand.count, operand.type, buffer);
}

static int check_root(const Coll *c)
{
  return c->root >= 0 && c->root < c->size
             ? MPI_SUCCESS
             : FAIL(MPI_ERR_ROOT, "the root %d is not in a communicator of %d", c->root, c->size);
}

static int launch_unless(int error, Coll *c, Launch launch)
{
  if (!error)
    return coll_launch(c, launch);
  coll_free_scratch(c);
  return error;
}

int mpi_barrier(Comm *comm, Launch launch)
{
  Coll c = coll_begin(COLLECTIVE_barrier, comm, 0);
  return coll_launch(&c, launch);
}

int mpi_bcast(Buffer buffer, int root, Comm *comm, Launch launch)
{
  Coll c = coll_begin(COLLECTIVE_bcast, comm, root);
  c.recv = buffer;
  c.bytes = buffer.bytes;
  return launch_unless(check_root(&c), &c, launch);
}

/* ---- One block on one side, a block for each rank on the other ---- */

static int resolve_gathering(Coll *c, Operand one, Operand all, bool scattering)
{
  bool everywhere = c->collective == COLLECTIVE_allgather || c->collective == COLLECTIVE_allgatherv;
  Buffer *mine = scattering ? &c->recv : &c->send;
  TRY(check_root(c));
  if (!everywhere && c->rank != c->root) {
    TRY(resolve_one(one, mine));
    c->bytes = all.varying ? 0 : mine->bytes;
    return MPI_SUCCESS;
  }
  TRY(resolve_blocks(c, all, scattering ? &c->send : &c->recv, scattering ? &c->send_blocks : &c->recv_blocks));
  if (one.base != MPI_IN_PLACE)
    return resolve_one(one, mine);
  *mine = (scattering ? coll_send_block : coll_recv_block)(c, c->rank);
  return MPI_SUCCESS;
}

static int gathering(Collective collective, Operand one, Operand all, int root, Comm *comm, Launch launch)
{
  Coll c = coll_begin(collective, comm, root);
  bool scattering = collective == COLLECTIVE_scatter || collective == COLLECTIVE_scatterv;
  return launch_unless(resolve_gathering(&c, one, all, scattering), &c, launch);
}

int mpi_gather(const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf, MPI_Count recvcount,
               MPI_Datatype recvtype, int root, Comm *comm, Launch launch)
{
  return gathering(COLLECTIVE_gather, uniform(sendbuf, sendcount, sendtype), uniform(recvbuf, recvcount, recvtype),
                   root, comm, launch);
}

int mpi_gatherv(const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf, Counts recvcounts,
                Counts displs, MPI_Datatype recvtype, int root, Comm *comm, Launch launch)
{
  return gathering(COLLECTIVE_gatherv, uniform(sendbuf, sendcount, sendtype),
                   varying(recvbuf, recvcounts, displs, recvtype), root, comm, launch);
}

int mpi_scatter(const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf, MPI_Count recvcount,
                MPI_Datatype recvtype, int root, Comm *comm, Launch launch)
{
  return gathering(COLLECTIVE_scatter, uniform(recvbuf, recvcount, recvtype), uniform(sendbuf, sendcount, sendtype),
                   root, comm, launch);
}

int mpi_scatterv(const void *sendbuf, Counts sendcounts, Counts displs, MPI_Datatype sendtype, void *recvbuf,
                 MPI_Count recvcount, MPI_Datatype recvtype, int root, Comm *comm, Launch launch)
{
  return gathering(COLLECTIVE_scatterv, uniform(recvbuf, recvcount, recvtype),
                   varying(sendbuf, sendcounts, displs, sendtype), root, comm, launch);
}

int mpi_allgather(const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf, MPI_Count recvcount,
                  MPI_Datatype recvtype, Comm *comm, Launch launch)
{
  return gathering(COLLECTIVE_allgather, uniform(sendbuf, sendcount, sendtype), uniform(recvbuf, recvcount, recvtype),
                   0, comm, launch);
}

int mpi_allgatherv(const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf, Counts recvcounts,
                   Counts displs, MPI_Datatype recvtype, Comm *comm, Launch launch)
{
  return gathering(COLLECTIVE_allgatherv, uniform(sendbuf, sendcount, sendtype),
                   varying(recvbuf, recvcounts, displs, recvtype), 0, comm, launch);
}

/* ---- A block for each rank on both sides ---- */

static int exchange(Collective collective, Operand send, Operand recv, Comm *comm, Launch launch)
{
  Coll c = coll_begin(collective, comm, 0);
  c.input_in_place = send.base == MPI_IN_PLACE;
  int error = c.input_in_place ? MPI_SUCCESS : resolve_blocks(&c, send, &c.send, &c.send_blocks);
  int64_t sent = c.bytes;
  if (!error)
    error = resolve_blocks(&c, recv, &c.recv, &c.recv_blocks);
  if (c.input_in_place)
    c.send = c.recv;
  else if (!error && sent != c.bytes)
    error = FAIL(sent > c.bytes ? MPI_ERR_TRUNCATE : MPI_ERR_COUNT, "blocks of %ld bytes are sent, but of %ld received",
                 sent, c.bytes);
  return launch_unless(error, &c, launch);
}

int mpi_alltoall(const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf, MPI_Count recvcount,
                 MPI_Datatype recvtype, Comm *comm, Launch launch)
{
  return exchange(COLLECTIVE_alltoall, uniform(sendbuf, sendcount, sendtype), uniform(recvbuf, recvcount, recvtype),
                  comm, launch);
}

int mpi_alltoallv(const void *sendbuf, Counts sendcounts, Counts sdispls, MPI_Datatype sendtype, void *recvbuf,
                  Counts recvcounts, Counts rdispls, MPI_Datatype recvtype, Comm *comm, Launch launch)
{
  return exchange(COLLECTIVE_alltoallv, varying(sendbuf, sendcounts, sdispls, sendtype),
                  varying(recvbuf, recvcounts, rdispls, recvtype), comm, launch);
}

int mpi_alltoallw(const void *sendbuf, Counts sendcounts, Counts sdispls, const MPI_Datatype *sendtypes, void *recvbuf,
                  Counts recvcounts, Counts rdispls, const MPI_Datatype *recvtypes, Comm *comm, Launch launch)
{
  return exchange(COLLECTIVE_alltoallw, mixed(sendbuf, sendcounts, sdispls, sendtypes),
                  mixed(recvbuf, recvcounts, rdispls, recvtypes), comm, launch);
}

/* ---- Reductions ---- */

/* `result` has a count of -1 on a rank that gets none. */
static int resolve_reduction(Coll *c, Operand input, Operand result, Op *op)
{
  c->op = op;
  c->input_in_place = input.base == MPI_IN_PLACE && result.count >= 0;
  if (c->input_in_place)
    input.base = result.base;
  TRY(check_root(c));
  TRY(resolve_one(input, &c->send));
  TRY(op_check(op, c->send.type));
  c->bytes = c->send.bytes;
  if (result.count < 0)
    return MPI_SUCCESS;
  if (!c->input_in_place && c->bytes && input.base && input.base == result.base)
    return FAIL(MPI_ERR_BUFFER, "the send and receive buffers are the same; use MPI_IN_PLACE");
  return resolve_one(result, &c->recv);
}

static int reduction(Collective collective, const void *sendbuf, Operand result, Op *op, int root, Comm *comm,
                     Launch launch)
{
  Coll c = coll_begin(collective, comm, root);
  Operand input = uniform(sendbuf, result.count, result.type);
  /* The first rank of an exclusive scan gets no result, though its input may lie in the result's buffer. */
  if ((collective == COLLECTIVE_reduce && c.rank != root) ||
      (collective == COLLECTIVE_exscan && c.rank == 0 && sendbuf != MPI_IN_PLACE))
    result.count = -1;
  return launch_unless(resolve_reduction(&c, input, result, op), &c, launch);
}

int mpi_reduce(const void *sendbuf, void *recvbuf, MPI_Count count, MPI_Datatype datatype, Op *op, int root, Comm *comm,
               Launch launch)
{
  return reduction(COLLECTIVE_reduce, sendbuf, uniform(recvbuf, count, datatype), op, root, comm, launch);
}

int mpi_allreduce(const void *sendbuf, void *recvbuf, MPI_Count count, MPI_Datatype datatype, Op *op, Comm *comm,
                  Launch launch)
{
  return reduction(COLLECTIVE_allreduce, sendbuf, uniform(recvbuf, count, datatype), op, 0, comm, launch);
}

int mpi_scan(const void *sendbuf, void *recvbuf, MPI_Count count, MPI_Datatype datatype, Op *op, Comm *comm,
             Launch launch)
{
  return reduction(COLLECTIVE_scan, sendbuf, uniform(recvbuf, count, datatype), op, 0, comm, launch);
}

int mpi_exscan(const void *sendbuf, void *recvbuf, MPI_Count count, MPI_Datatype datatype, Op *op, Comm *comm,
               Launch launch)
{
  return reduction(COLLECTIVE_exscan, sendbuf, uniform(recvbuf, count, datatype), op, 0, comm, launch);
}

int mpi_reduce_scatter_block(const void *sendbuf, void *recvbuf, MPI_Count recvcount, MPI_Datatype datatype, Op *op,
                             Comm *comm, Launch launch)
{
  Coll c = coll_begin(COLLECTIVE_reduce_scatter_block, comm, 0);
  int error = resolve_reduction(&c, uniform(sendbuf, recvcount, datatype), uniform(recvbuf, recvcount, datatype), op);
  c.send.bytes *= c.size;
  return launch_unless(error, &c, launch);
}

/* The input's blocks lie end to end. */
static int resolve_scattered_reduction(Coll *c, const void *sendbuf, void *recvbuf, Counts recvcounts,
                                       MPI_Datatype datatype, Op *op)
{
  TRY(check_pointer(recvcounts.items, "recvcounts"));
  MPI_Count *displacements = xcalloc((size_t)c->size, sizeof *displacements), total = 0;
  coll_own(c, displacements);
  for (int rank = 0; rank < c->size; rank++) {
    TRY(check_not_negative(counts_at(recvcounts, rank), MPI_ERR_COUNT, "a count"));
    displacements[rank] = total;
    total += counts_at(recvcounts, rank);
  }
  TRY(resolve_reduction(c, uniform(sendbuf, total, datatype),
                        uniform(recvbuf, counts_at(recvcounts, c->rank), datatype), op));
  c->bytes = 0;
  c->send_blocks = (BlockTable){.counts = out_of_globals(c, recvcounts), .displacements = COUNTS(displacements)};
  return MPI_SUCCESS;
}

int mpi_reduce_scatter(const void *sendbuf, void *recvbuf, Counts recvcounts, MPI_Datatype datatype, Op *op, Comm *comm,
                       Launch launch)
{
  Coll c = coll_begin(COLLECTIVE_reduce_scatter, comm, 0);
  return launch_unless(resolve_scattered_reduction(&c, sendbuf, recvbuf, recvcounts, datatype, op), &c, launch);
}
