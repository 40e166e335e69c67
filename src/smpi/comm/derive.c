/* Making communicators from others. The ranks agree through collectives, which cost time as they do in a real
 * library; what they agree on is built once, and passed round by its address. */
#include "smpi/calls/communicators.h"
#include "smpi/colls/internal.h"
#include "smpi/core/call.h"
#include "smpi/environment/notes.h"

typedef struct {
  int color, key, rank;
} Choice;

typedef struct {
  Group *group; /* one reference to it */
  uint32_t context;
  int rank;
} Membership;

static uint32_t agree_on_context(Comm *comm)
{
  uint32_t mine = comm->rank == 0 ? comm_new_context() : 0, agreed;
  internal_allreduce(comm, &mine, &agreed, 1, MPI_UINT32_T, MPI_MAX);
  return agreed;
}

static int join(const Comm *parent, Membership membership, MPI_Comm *newcomm)
{
  call_reclaim();
  *newcomm = membership.group
                 ? comm_create(membership.group, membership.rank, membership.context, parent)->object.handle
                 : MPI_COMM_NULL;
  return MPI_SUCCESS;
}

int mpi_comm_dup(Comm *comm, MPI_Comm *newcomm)
{
  TRY(join(comm, (Membership){group_retain(comm->group), agree_on_context(comm), comm->rank}, newcomm));
  return attributes_copy(comm->object.handle, *newcomm);
}

int mpi_comm_create(Comm *comm, Group *group, MPI_Comm *newcomm)
{
  int rank = group_rank_of(group, process_current()->id);
  /* One member checks for all, since they pass the same group. */
  for (int i = 0; rank == 0 && i < group->size; i++)
    if (group_rank_of(comm->group, group_member(group, i)) == MPI_UNDEFINED)
      return FAIL(MPI_ERR_GROUP, "rank %d of the group is not in the communicator", i);
  return join(comm, (Membership){rank == MPI_UNDEFINED ? NULL : group_retain(group), agree_on_context(comm), rank},
              newcomm);
}

static int by_choice(const void *a, const void *b)
{
  const Choice *left = a, *right = b;
  if (left->color != right->color)
    return left->color < right->color ? -1 : 1;
  return left->key != right->key ? (left->key < right->key ? -1 : 1) : left->rank - right->rank;
}

static Membership *form_groups(const Comm *comm, Choice *choices)
{
  int size = comm->group->size, *members = xcalloc((size_t)size, sizeof *members);
  Membership *memberships = xcalloc((size_t)size, sizeof *memberships);
  uint32_t context = comm_new_context();
  qsort(choices, (size_t)size, sizeof *choices, by_choice);
  for (int first = 0, end; first < size; first = end) {
    for (end = first; end < size && choices[end].color == choices[first].color; end++)
      members[end - first] = group_member(comm->group, choices[end].rank);
    if (choices[first].color == MPI_UNDEFINED)
      continue;
    Group *group = group_of_members(members, end - first);
    for (int i = first; i < end; i++)
      memberships[choices[i].rank] = (Membership){group_retain(group), context, i - first};
    group_release(group);
  }
  free(members);
  return memberships;
}

int mpi_comm_split(Comm *comm, int color, int key, MPI_Comm *newcomm)
{
  if (color != MPI_UNDEFINED)
    TRY(check_not_negative(color, MPI_ERR_ARG, "the color"));
  Choice *choices = comm->rank == 0 ? xcalloc((size_t)comm->group->size, sizeof *choices) : NULL;
  internal_gather(comm, &(Choice){color, key, comm->rank}, choices, sizeof(Choice), 0);
  Membership *memberships = choices ? form_groups(comm, choices) : NULL, mine;
  internal_scatter(comm, memberships, &mine, sizeof mine, 0);
  free(choices);
  free(memberships);
  return join(comm, mine, newcomm);
}

int mpi_comm_split_type(Comm *comm, int split_type, int key, Info *info, MPI_Comm *newcomm)
{
  (void)info;
  if (split_type != MPI_COMM_TYPE_SHARED && split_type != MPI_UNDEFINED)
    return FAIL(MPI_ERR_ARG, "%d is not a type of split", split_type);
  return mpi_comm_split(comm, split_type == MPI_UNDEFINED ? MPI_UNDEFINED : (int)process_current()->host, key, newcomm);
}
