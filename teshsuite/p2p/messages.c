/* Point-to-point semantics, on three ranks. */
#include "cases.h"

#include <stdlib.h>
#include <unistd.h>

enum { LARGE = 100000 };

static const MPI_Comm world = MPI_COMM_WORLD;
static int global_data[LARGE];

static int count_of(const MPI_Status *status)
{
  int count;
  MPI_Get_count(status, MPI_INT, &count);
  return count;
}

/* Whether the send has to wait for a receive that comes a millisecond late. */
static int waits(int (*send)(const void *, int, MPI_Datatype, int, int, MPI_Comm), int count)
{
  MPI_Barrier(world);
  double start = MPI_Wtime();
  global_data[count - 1] = world_rank() == 0 ? count : 0;
  if (world_rank() == 0) {
    send(global_data, count, MPI_INT, 1, 0, world);
    global_data[count - 1] = -1;
  } else if (world_rank() == 1) {
    usleep(1000);
    MPI_Recv(global_data, count, MPI_INT, 0, 0, world, MPI_STATUS_IGNORE);
    EXPECT(global_data[count - 1] == count);
  }
  int waited = MPI_Wtime() - start > 0.9e-3;
  MPI_Bcast(&waited, 1, MPI_INT, 0, world);
  return waited;
}

static void modes(void)
{
  int size = (int)sizeof global_data + MPI_BSEND_OVERHEAD;
  void *space = malloc((size_t)size), *detached;
  MPI_Buffer_attach(space, size);
  EXPECT(!waits(MPI_Send, 16383) && waits(MPI_Send, 16384));
  EXPECT(waits(MPI_Ssend, 1));
  EXPECT(!waits(MPI_Bsend, LARGE));
  MPI_Buffer_detach(&detached, &size);
  EXPECT(detached == space && size == sizeof global_data + MPI_BSEND_OVERHEAD);
  free(space);
}

static void messages_do_not_overtake(void)
{
  static const int counts[] = {LARGE, 1, 5000, 1};
  MPI_Request requests[4];
  MPI_Status status;
  for (int i = 0; world_rank() == 0 && i < 4; i++)
    MPI_Isend(global_data, counts[i], MPI_INT, 1, 10 - i, world, &requests[i]);
  if (world_rank() == 0)
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
  for (int i = 0; world_rank() == 1 && i < 4; i++) {
    MPI_Recv(global_data, LARGE, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, world, &status);
    EXPECT(status.MPI_SOURCE == 0 && status.MPI_TAG == 10 - i && count_of(&status) == counts[i]);
  }
}

/* A send of medium size lends its buffer; it must be copied before the sender has it back. */
static void a_buffer_is_free_once_its_send_completes(void)
{
  enum { MEDIUM = 10000 };
  for (int way = 0; way < 3; way++) {
    MPI_Request request;
    int flag = 0;
    global_data[MEDIUM - 1] = world_rank() == 0 ? 40 + way : 0;
    if (world_rank() == 0) {
      MPI_Isend(global_data, MEDIUM, MPI_INT, 1, 0, world, &request);
      while (way == 1 && !flag)
        MPI_Request_get_status(request, &flag, MPI_STATUS_IGNORE);
      if (way == 0)
        MPI_Wait(&request, MPI_STATUS_IGNORE);
      if (way == 2)
        MPI_Request_free(&request);
      global_data[MEDIUM - 1] = -1;
      MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else if (world_rank() == 1) {
      usleep(100);
      MPI_Recv(global_data, MEDIUM, MPI_INT, 0, 0, world, MPI_STATUS_IGNORE);
      EXPECT(global_data[MEDIUM - 1] == 40 + way);
    }
  }
}

static void probes(void)
{
  int data[3] = {1, 2, 3}, flag;
  MPI_Status status;
  MPI_Message message;
  if (world_rank() == 2) {
    usleep(100);
    MPI_Send(data, 3, MPI_INT, 0, 7, world);
    MPI_Send(data + 1, 2, MPI_INT, 0, 7, world);
  } else if (world_rank() == 0) {
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, world, &flag, &status);
    EXPECT(!flag);
    MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, world, &status);
    EXPECT(status.MPI_SOURCE == 2 && status.MPI_TAG == 7 && count_of(&status) == 3);
    MPI_Mprobe(2, 7, world, &message, &status);
    MPI_Recv(data, 3, MPI_INT, 2, 7, world, &status);
    EXPECT(count_of(&status) == 2 && data[0] == 2);
    MPI_Mrecv(data, 3, MPI_INT, &message, &status);
    EXPECT(count_of(&status) == 3 && data[0] == 1 && message == MPI_MESSAGE_NULL);
  }
}

static void nobody(void)
{
  MPI_Status status;
  int data = 5;
  MPI_Sendrecv_replace(&data, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_PROC_NULL, 0, world, &status);
  EXPECT(data == 5 && status.MPI_SOURCE == MPI_PROC_NULL && status.MPI_TAG == MPI_ANY_TAG && count_of(&status) == 0);
}

static void rings(void)
{
  int rank = world_rank(), next = (rank + 1) % 3, previous = (rank + 2) % 3, out, in;
  global_data[LARGE - 1] = rank;
  MPI_Sendrecv_replace(global_data, LARGE, MPI_INT, next, 0, previous, 0, world, MPI_STATUS_IGNORE);
  EXPECT(global_data[LARGE - 1] == previous);
  MPI_Request requests[2];
  MPI_Send_init(&out, 1, MPI_INT, next, 0, world, &requests[0]);
  MPI_Recv_init(&in, 1, MPI_INT, previous, 0, world, &requests[1]);
  for (int round = 0; round < 3; round++) {
    out = 10 * round + rank;
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    EXPECT(in == 10 * round + previous && requests[0] != MPI_REQUEST_NULL);
  }
  MPI_Request_free(&requests[0]);
  MPI_Request_free(&requests[1]);
}

/* The arrays are globals, which are swapped out while the rank waits. Long ones are searched differently. */
static void wait_for_any_of(int count)
{
  enum { MOST = 300 };
  static MPI_Request requests[MOST];
  static int data[MOST], index, indices[MOST], done, flag;
  static MPI_Status status;
  MPI_Barrier(world);
  for (int i = count; world_rank() == 1 && i-- > 0;) {
    usleep(100);
    MPI_Send(&i, 1, MPI_INT, 0, i, world);
  }
  if (world_rank() != 0)
    return;
  for (int i = 0; i < count; i++)
    MPI_Irecv(&data[i], 1, MPI_INT, 1, i, world, &requests[i]);
  MPI_Testall(count, requests, &flag, MPI_STATUSES_IGNORE);
  EXPECT(!flag);
  for (int i = count - 1; i > 1; i--) {
    MPI_Waitany(count, requests, &index, &status);
    EXPECT(index == i && status.MPI_TAG == i && data[i] == i && requests[i] == MPI_REQUEST_NULL);
  }
  usleep(1000);
  MPI_Waitsome(count, requests, &done, indices, MPI_STATUSES_IGNORE);
  EXPECT(done == 2 && indices[0] == 0 && indices[1] == 1);
  MPI_Testany(count, requests, &index, &flag, &status);
  EXPECT(flag && index == MPI_UNDEFINED);
}

static void wait_for_any(void)
{
  wait_for_any_of(5);
  wait_for_any_of(300);
}

/* Between calls the program moves requests about, restarts one, and puts in one that is complete from the start. */
static void a_long_array_that_changes(void)
{
  enum { COUNT = 400 };
  MPI_Request requests[COUNT];
  int me = world_rank(), data[COUNT], index, flag;
  MPI_Recv_init(&data[0], 1, MPI_INT, me, 0, world, &requests[0]);
  for (int i = 1; i < COUNT; i++)
    MPI_Irecv(&data[i], 1, MPI_INT, me, i, world, &requests[i]);
  MPI_Testany(COUNT, requests, &index, &flag, MPI_STATUS_IGNORE);
  EXPECT(!flag);
  MPI_Request moved = requests[7];
  requests[7] = requests[300];
  requests[300] = moved;
  MPI_Send(&me, 1, MPI_INT, me, 7, world);
  MPI_Waitany(COUNT, requests, &index, MPI_STATUS_IGNORE);
  EXPECT(index == 300);
  MPI_Isend(&me, 1, MPI_INT, me, 0, world, &requests[300]);
  MPI_Waitany(COUNT, requests, &index, MPI_STATUS_IGNORE);
  EXPECT(index == 300);
  MPI_Start(&requests[0]);
  MPI_Waitany(COUNT, requests, &index, MPI_STATUS_IGNORE);
  EXPECT(index == 0);
  MPI_Request_free(&requests[0]);
  MPI_Testany(COUNT, requests, &index, &flag, MPI_STATUS_IGNORE);
  EXPECT(!flag);
  MPI_Isend(&me, 1, MPI_INT, MPI_PROC_NULL, 0, world, &requests[300]);
  MPI_Testany(COUNT, requests, &index, &flag, MPI_STATUS_IGNORE);
  EXPECT(flag && index == 300);
  MPI_Request aside[COUNT];
  for (int i = 0; i < COUNT; i++) {
    aside[i] = requests[i];
    requests[i] = MPI_REQUEST_NULL;
  }
  MPI_Waitany(COUNT, requests, &index, MPI_STATUS_IGNORE);
  EXPECT(index == MPI_UNDEFINED);
  memcpy(requests, aside, sizeof aside);
  for (int i = 1; i < COUNT; i++)
    if (i != 7)
      MPI_Send(&me, 1, MPI_INT, me, i, world);
  for (flag = 0; !flag;)
    MPI_Testall(COUNT, requests, &flag, MPI_STATUSES_IGNORE);
  MPI_Waitany(COUNT, requests, &index, MPI_STATUS_IGNORE);
  EXPECT(index == MPI_UNDEFINED);
}

static void cancelling(void)
{
  MPI_Request requests[2];
  MPI_Status statuses[2];
  int data = 0, cancelled[2];
  MPI_Irecv(&data, 1, MPI_INT, MPI_ANY_SOURCE, 98, world, &requests[0]);
  MPI_Issend(global_data, 1, MPI_INT, 0, 99, world, &requests[1]);
  MPI_Cancel(&requests[0]);
  MPI_Cancel(&requests[1]);
  MPI_Waitall(2, requests, statuses);
  MPI_Test_cancelled(&statuses[0], &cancelled[0]);
  MPI_Test_cancelled(&statuses[1], &cancelled[1]);
  EXPECT(cancelled[0] && cancelled[1]);
}

static void errors(void)
{
  int data[3] = {1, 2, 3};
  MPI_Comm comm;
  MPI_Comm_dup(world, &comm);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  EXPECT(MPI_Send(data, -1, MPI_INT, 0, 0, comm) == MPI_ERR_COUNT);
  EXPECT(MPI_Send(data, 1, MPI_INT, 3, 0, comm) == MPI_ERR_RANK);
  EXPECT(MPI_Send(data, 1, MPI_INT, 0, MPI_ANY_TAG, comm) == MPI_ERR_TAG);
  EXPECT(MPI_Send(data, 1, MPI_DATATYPE_NULL, 0, 0, comm) == MPI_ERR_TYPE);
  EXPECT(MPI_Send(NULL, 1, MPI_INT, 0, 0, comm) == MPI_ERR_BUFFER);
  MPI_Request requests[2];
  MPI_Status statuses[2];
  int room[2] = {0, -1};
  MPI_Isend(data, 3, MPI_INT, world_rank(), 0, comm, &requests[0]);
  MPI_Irecv(room, 1, MPI_INT, world_rank(), 0, comm, &requests[1]);
  EXPECT(MPI_Waitall(2, requests, statuses) == MPI_ERR_IN_STATUS);
  EXPECT(statuses[0].MPI_ERROR == MPI_SUCCESS && statuses[1].MPI_ERROR == MPI_ERR_TRUNCATE);
  EXPECT(room[0] == 1 && room[1] == -1);
  MPI_Comm_free(&comm);
}

/* One datatype reaches a global, the stack and the heap. */
static void absolute_addresses(void)
{
  int local = world_rank() + 10, *allocated = malloc(sizeof *allocated);
  global_data[0] = world_rank() + 20;
  *allocated = world_rank() + 30;
  MPI_Aint addresses[3];
  MPI_Get_address(&local, &addresses[0]);
  MPI_Get_address(global_data, &addresses[1]);
  MPI_Get_address(allocated, &addresses[2]);
  MPI_Datatype type;
  MPI_Type_create_hindexed_block(3, 1, addresses, MPI_INT, &type);
  MPI_Type_commit(&type);
  MPI_Bcast(MPI_BOTTOM, 1, type, 2, world);
  EXPECT(local == 12 && global_data[0] == 22 && *allocated == 32);
  MPI_Type_free(&type);
  free(allocated);
}

RUN_CASES(CASE(modes), CASE(messages_do_not_overtake), CASE(a_buffer_is_free_once_its_send_completes), CASE(probes),
          CASE(nobody), CASE(rings), CASE(wait_for_any), CASE(a_long_array_that_changes), CASE(cancelling),
          CASE(errors), CASE(absolute_addresses))
