/* Mistakes that come back as errors, on four ranks that may hold eight communicators each. */
#include "cases.h"

#include <unistd.h>

enum { MOST_COMMS = 8 };

static MPI_Comm lenient_world(void)
{
  MPI_Comm comm;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  return comm;
}

static void all_fail_when_one_runs_out_of_communicators(void)
{
  MPI_Comm comm = lenient_world(), hoard[MOST_COMMS], fresh;
  MPI_Request request;
  int held = 0;
  while (world_rank() == 2 && held < MOST_COMMS - 1)
    MPI_Comm_dup(MPI_COMM_SELF, &hoard[held++]);
  EXPECT(MPI_Comm_dup(comm, &fresh) == MPI_ERR_OTHER && fresh == MPI_COMM_NULL);
  EXPECT(MPI_Comm_split(comm, world_rank() % 2, 0, &fresh) == MPI_ERR_OTHER && fresh == MPI_COMM_NULL);
  EXPECT(MPI_Cart_create(comm, 1, (int[]){4}, (int[]){0}, 0, &fresh) == MPI_ERR_OTHER && fresh == MPI_COMM_NULL);
  MPI_Comm_idup(comm, &fresh, &request);
  EXPECT(MPI_Wait(&request, MPI_STATUS_IGNORE) == MPI_ERR_OTHER);
  MPI_Comm_free(&fresh);
  if (held)
    MPI_Comm_free(&hoard[--held]);
  EXPECT(MPI_Comm_dup(comm, &fresh) == MPI_SUCCESS && MPI_Barrier(fresh) == MPI_SUCCESS);
  while (held)
    MPI_Comm_free(&hoard[--held]);
  MPI_Comm_free(&fresh);
  MPI_Comm_free(&comm);
}

static void a_broadcast_of_another_size_fails_whoever_is_late(void)
{
  MPI_Comm comm = lenient_world();
  MPI_Request request;
  int data[3] = {0}, rank = world_rank(), count = rank == 3 ? 3 : 2, wanted = rank == 3 ? MPI_ERR_COUNT : MPI_SUCCESS;
  for (int nonblocking = 0; nonblocking < 2; nonblocking++) {
    MPI_Barrier(comm);
    usleep((unsigned[]){2000, 3000, 3000, 0}[rank]);
    if (nonblocking)
      MPI_Ibcast(data, count, MPI_INT, 0, comm, &request);
    EXPECT((nonblocking ? MPI_Wait(&request, MPI_STATUS_IGNORE) : MPI_Bcast(data, count, MPI_INT, 0, comm)) == wanted);
  }
  MPI_Comm_free(&comm);
}

static void bytes_cannot_end_within_a_scattered_element(void)
{
  MPI_Comm comm = lenient_world();
  MPI_Datatype every_other;
  int in[4], self = world_rank();
  MPI_Type_vector(2, 1, 2, MPI_INT, &every_other);
  MPI_Type_commit(&every_other);
  for (int bytes = 0; bytes <= 8; bytes++)
    EXPECT(MPI_Sendrecv("12345678", bytes, MPI_CHAR, self, 0, in, 1, every_other, self, 0, comm, MPI_STATUS_IGNORE) ==
           (bytes % 4 ? MPI_ERR_TYPE : MPI_SUCCESS));
  EXPECT(MPI_Sendrecv("123", 3, MPI_CHAR, self, 0, in, 1, MPI_INT, self, 0, comm, MPI_STATUS_IGNORE) == MPI_SUCCESS);
  MPI_Type_free(&every_other);
  MPI_Comm_free(&comm);
}

/* Rank 3 stays out. */
static int size_of_neighborhood(const char *directory)
{
  MPI_Info info;
  MPI_Comm part;
  int size = 0;
  MPI_Info_create(&info);
  MPI_Info_set(info, "nbhd_common_dirname", directory);
  MPI_Comm_split_type(MPI_COMM_WORLD, world_rank() < 3 ? MPIX_COMM_TYPE_NEIGHBORHOOD : MPI_UNDEFINED, 0, info, &part);
  MPI_Info_free(&info);
  if (part != MPI_COMM_NULL) {
    MPI_Comm_size(part, &size);
    MPI_Comm_free(&part);
  }
  return size;
}

static void neighbors_must_name_one_directory(void)
{
  EXPECT(size_of_neighborhood(".") == (world_rank() < 3 ? 3 : 0));
  EXPECT(size_of_neighborhood(world_rank() == 1 ? ".." : ".") == 0);
}

RUN_CASES(CASE(all_fail_when_one_runs_out_of_communicators), CASE(a_broadcast_of_another_size_fails_whoever_is_late),
          CASE(bytes_cannot_end_within_a_scattered_element), CASE(neighbors_must_name_one_directory))
