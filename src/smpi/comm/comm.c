#include "smpi/comm/comm.h"

#include "base/pool.h"
#include "smpi/calls/communicators.h"
#include "smpi/environment/errhandler.h"
#include "smpi/environment/notes.h"

enum { SELF_CONTEXT = 0 };

uint32_t comm_new_context(void)
{
  static uint32_t latest = SELF_CONTEXT;
  if (latest > UINT32_MAX - 2 * CONTEXTS_PER_COMM)
    fatal("the program has made more than the limit of %u communicators", UINT32_MAX / CONTEXTS_PER_COMM - 1);
  return latest += CONTEXTS_PER_COMM;
}

static Comm *allocate(Group *group, int rank, uint32_t context, const Comm *parent)
{
  Comm *comm = pool_take(sizeof *comm);
  *comm = (Comm){.group = group,
                 .peers = group_retain(group),
                 .rank = rank,
                 .context = context,
                 .errhandler = errhandler_retain(parent ? parent->errhandler : errhandler_default())};
  return comm;
}

Comm *comm_create(Group *group, int rank, uint32_t context, const Comm *parent)
{
  Comm *comm = allocate(group, rank, context, parent);
  object_register(&comm->object, OBJECT_COMM);
  return comm;
}

void comm_destroy(Comm *comm)
{
  group_release(comm->group);
  group_release(comm->peers);
  errhandler_release(comm->errhandler);
  pool_give(comm, sizeof *comm);
}

void comm_install_world(Rank *rank, Group *world, int rank_in_world, uint32_t context)
{
  rank->world = allocate(group_retain(world), rank_in_world, context, NULL);
  rank->world->object.handle = MPI_COMM_WORLD;
}

static Comm *comm_self(void)
{
  Rank *rank = rank_current();
  if (!rank->self) {
    rank->self = allocate(group_of_range(rank->process.id, 1, 1), 0, SELF_CONTEXT, NULL);
    rank->self->object.handle = MPI_COMM_SELF;
  }
  return rank->self;
}

int comm_resolve_slowly(MPI_Comm handle, Comm **comm)
{
  Comm *found = handle == MPI_COMM_SELF ? comm_self() : object_find(handle, OBJECT_COMM);
  if (found && group_member(found->group, found->rank) == process_current()->id) {
    *comm = found;
    return MPI_SUCCESS;
  }
  return handle == MPI_COMM_NULL ? FAIL(MPI_ERR_COMM, "the communicator is MPI_COMM_NULL")
                                 : FAIL(MPI_ERR_COMM, "the communicator %#x is freed or invalid", (unsigned)handle);
}

int mpi_comm_size(Comm *comm, int *size)
{
  *size = comm->group->size;
  return MPI_SUCCESS;
}

int mpi_comm_rank(Comm *comm, int *rank)
{
  *rank = comm->rank;
  return MPI_SUCCESS;
}

int mpi_comm_group(Comm *comm, MPI_Group *group)
{
  *group = group_retain(comm->group)->object.handle;
  return MPI_SUCCESS;
}

int mpi_comm_compare(Comm *comm1, Comm *comm2, int *result)
{
  int local = group_compare(comm1->group, comm2->group), remote = group_compare(comm1->peers, comm2->peers);
  int groups = GREATER(local, remote);
  *result = comm1 == comm2 ? MPI_IDENT : groups == MPI_IDENT ? MPI_CONGRUENT : groups;
  return MPI_SUCCESS;
}

int mpi_comm_free(Comm *comm, MPI_Comm *comm_handle)
{
  if (comm->object.references == 0)
    return FAIL(MPI_ERR_COMM, "a predefined communicator cannot be freed");
  TRY(notes_forget(comm->object.handle));
  *comm_handle = MPI_COMM_NULL;
  comm_release(comm);
  return MPI_SUCCESS;
}
