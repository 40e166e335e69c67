/* Communicators. Each rank has a small object of its own; the groups are shared. */
#pragma once

#include "smpi/comm/group.h"
#include "smpi/core/error.h"

typedef struct Errhandler Errhandler;

/* A communicator owns this many matching contexts, from Comm.context on. */
enum { CONTEXT_POINT_TO_POINT, CONTEXT_COLLECTIVE, CONTEXTS_PER_COMM = 4 };

struct Comm {
  Object object;
  Group *group;
  Group *peers; /* those that ranks in its calls refer to */
  int rank;
  uint32_t context;
  uint32_t collectives_started;
  Errhandler *errhandler;
};

/* A context that no communicator has had. Communicators with no member in common may share one. */
uint32_t comm_new_context(void);

/* Takes over a reference to the group. The error handler is that of `parent`, or the default for NULL. */
Comm *comm_create(Group *group, int rank, uint32_t context, const Comm *parent);
void comm_destroy(Comm *comm);

/* Gives a rank its MPI_COMM_WORLD. */
void comm_install_world(Rank *rank, Group *world, int rank_in_world, uint32_t context);

static inline void comm_retain(Comm *comm) { object_retain(&comm->object); }

static inline void comm_release(Comm *comm)
{
  if (object_release(&comm->object))
    comm_destroy(comm);
}

int comm_resolve_slowly(MPI_Comm handle, Comm **comm);

static inline int comm_resolve(MPI_Comm handle, Comm **comm)
{
  if (handle != MPI_COMM_WORLD)
    return comm_resolve_slowly(handle, comm);
  *comm = rank_current()->world;
  return MPI_SUCCESS;
}

static inline Rank *comm_peer(const Comm *comm, int rank) { return rank_with_id(group_member(comm->peers, rank)); }

/* `also` is the special value that is allowed besides MPI_PROC_NULL. */
static inline int comm_check_peer(const Comm *comm, int rank, int also)
{
  if ((unsigned)rank < (unsigned)comm->peers->size || rank == MPI_PROC_NULL || rank == also)
    return MPI_SUCCESS;
  return FAIL(MPI_ERR_RANK, "rank %d is not in a communicator of %d", rank, comm->peers->size);
}
