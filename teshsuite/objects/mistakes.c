/* Limits, and mistakes that come back as errors, on four ranks that may hold eight communicators each. */
#include "cases.h"

#include <stdint.h>
#include <sys/socket.h>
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

/* Descriptors are shared, so one rank can make both ends. */
static void only_ranks_can_join(void)
{
  int ends[2], peer = -1, rank = world_rank();
  MPI_Comm joined;
  EXPECT(rank || socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  MPI_Bcast(ends, 2, MPI_INT, 0, MPI_COMM_WORLD);
  if (rank >= 2)
    return;
  usleep(100 * (unsigned)rank);
  MPI_Comm_join(ends[rank], &joined);
  MPI_Sendrecv(&rank, 1, MPI_INT, 0, 0, &peer, 1, MPI_INT, 0, 0, joined, MPI_STATUS_IGNORE);
  EXPECT(peer == 1 - rank && recv(ends[rank], &peer, 1, MSG_DONTWAIT) < 0);
  MPI_Comm_disconnect(&joined);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  EXPECT(rank || (write(ends[1], "a stranger's greeting", 16) == 16 &&
                  MPI_Comm_join(ends[0], &joined) == MPI_ERR_UNSUPPORTED_OPERATION));
}

static void memory_has_the_alignment_asked_for(void)
{
  MPI_Info info;
  void *memory;
  MPI_Info_create(&info);
  MPI_Info_set(info, "mpi_minimum_memory_alignment", "65536");
  MPI_Alloc_mem(3, info, (void *)&memory);
  EXPECT((uintptr_t)memory % 65536 == 0);
  MPI_Free_mem(memory);
  MPI_Info_free(&info);
}

RUN_CASES(CASE(only_ranks_can_join), CASE(memory_has_the_alignment_asked_for),
          CASE(all_fail_when_one_runs_out_of_communicators), CASE(a_broadcast_of_another_size_fails_whoever_is_late),
          CASE(bytes_cannot_end_within_a_scattered_element), CASE(neighbors_must_name_one_directory))
