/* Sessions before MPI_Init, across MPI_Finalize and after it; and a profiling wrapper. */
#include "expect.h"

static int reductions;

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op, MPI_Comm comm)
{
  reductions++;
  return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
}

static MPI_Session open_session(void)
{
  MPI_Session session;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
  return session;
}

static int count_members(MPI_Session session, const char *pset)
{
  MPI_Group group;
  MPI_Comm comm;
  int count = 1;
  if (MPI_Group_from_session_pset(session, pset, &group) == MPI_SUCCESS) {
    MPI_Comm_create_from_group(group, "count", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, comm);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
  } else {
    count = 0;
  }
  MPI_Session_finalize(&session);
  return count;
}

int main(void)
{
  int flag;
  MPI_Session session = open_session();
  MPI_Initialized(&flag);
  EXPECT(!flag && count_members(session, "mpi://WORLD") == 5);
  MPI_Init(NULL, NULL);
  MPI_Pcontrol(1);
  int rank = world_rank();
  EXPECT(count_members(open_session(), "mpi://self") == 1 && count_members(open_session(), "mpi://none") == 0);
  session = open_session();
  MPI_Finalize();
  MPI_Finalized(&flag);
  EXPECT(flag && count_members(session, "mpi://WORLD") == 5 && count_members(open_session(), "mpi://WORLD") == 5);
  if (rank == 0)
    printf("%d reductions\n", reductions);
  return 0;
}
