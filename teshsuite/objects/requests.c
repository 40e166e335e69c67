/* Partitioned and generalized requests, MPI_Isendrecv, and statuses. */
#include "cases.h"

enum { ITEMS = 24 };

static int data[ITEMS]; /* in globals, which are swapped out while helpers run */

static void partitions_need_not_agree(void)
{
  MPI_Request request;
  MPI_Status status;
  int flag = 0, count;
  if (world_rank() == 0)
    MPI_Psend_init(data, 6, 4, MPI_INT, 1, 7, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  else
    MPI_Precv_init(data, 2, 12, MPI_INT, 0, 7, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  for (int round = 1; round <= 3; round++) {
    MPI_Start(&request);
    if (world_rank() == 0) {
      for (int i = 0; i < ITEMS; i++)
        data[i] = round * i;
      MPI_Pready_range(2, 5, request);
      MPI_Barrier(MPI_COMM_WORLD);
      MPI_Pready_list(2, (int[]){1, 0}, request);
    } else {
      do
        MPI_Parrived(request, 1, &flag);
      while (!flag);
      MPI_Parrived(request, 0, &flag);
      EXPECT(!flag && data[12] == round * 12 && data[23] == round * 23);
      MPI_Barrier(MPI_COMM_WORLD);
      while (!flag)
        MPI_Parrived(request, 0, &flag);
      MPI_Request_get_status(request, &flag, &status);
      EXPECT(flag);
    }
    MPI_Wait(&request, &status);
    MPI_Get_count(&status, MPI_INT, &count);
    EXPECT(world_rank() == 0 || (data[1] == round && count == ITEMS && status.MPI_SOURCE == 0 && status.MPI_TAG == 7));
  }
  MPI_Request_free(&request);
}

static void partitioned_requests_match_in_order_of_creation(void)
{
  MPI_Request requests[3];
  int values[3] = {world_rank() ? 0 : 1, world_rank() ? 0 : 2};
  for (int i = 0; i < 3; i++) {
    if (world_rank() == 0)
      MPI_Psend_init(&values[i], 1, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[i]);
    else
      MPI_Precv_init(&values[i], 1, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[i]);
  }
  MPI_Request_free(&requests[2]);
  for (int i = 0; i < 2; i++) {
    int which = world_rank() ? i : 1 - i;
    MPI_Start(&requests[which]);
    if (world_rank() == 0)
      MPI_Pready(0, requests[which]);
  }
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  EXPECT(values[0] == 1 && values[1] == 2);
  MPI_Request_free(&requests[0]);
  MPI_Request_free(&requests[1]);
}

static void empty_partitions_arrive_when_sent(void)
{
  MPI_Request request;
  int flag = 0;
  if (world_rank() == 0)
    MPI_Psend_init(data, 4, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  else
    MPI_Precv_init(data, 2, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  MPI_Start(&request);
  if (world_rank() == 0)
    MPI_Pready_range(1, 3, request);
  while (world_rank() == 1 && !flag)
    MPI_Parrived(request, 1, &flag);
  EXPECT(world_rank() == 0 || (MPI_Parrived(request, 0, &flag) == MPI_SUCCESS && !flag));
  MPI_Barrier(MPI_COMM_WORLD);
  if (world_rank() == 0)
    MPI_Pready(0, request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
}

static void nonblocking_exchange(void)
{
  MPI_Request request;
  MPI_Status status;
  int other = 1 - world_rank(), value = -1;
  data[0] = world_rank();
  MPI_Isendrecv_replace(data, 1, MPI_INT, other, 3, MPI_ANY_SOURCE, 3, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, &status);
  EXPECT(data[0] == other && status.MPI_SOURCE == other);
  MPI_Isendrecv(data, 1, MPI_INT, MPI_PROC_NULL, 0, &value, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, &status);
  EXPECT(value == -1 && status.MPI_SOURCE == MPI_PROC_NULL);
}

static int query(void *state, MPI_Status *status)
{
  (void)state;
  MPI_Status_set_elements(status, MPI_DOUBLE, 5);
  return MPI_Status_set_cancelled(status, 1);
}

static int release(void *state)
{
  ++*(int *)state;
  return MPI_SUCCESS;
}

static int cancel(void *state, int complete)
{
  *(int *)state += complete ? 100 : 10;
  return MPI_SUCCESS;
}

static void generalized_request_runs_its_callbacks(void)
{
  MPI_Request request;
  MPI_Status status, back;
  MPI_Fint fortran[MPI_F_STATUS_SIZE];
  int calls = 0, flag, count;
  MPI_Grequest_start(query, release, cancel, &calls, &request);
  MPI_Test(&request, &flag, &status);
  MPI_Cancel(&request);
  EXPECT(!flag && calls == 10);
  MPI_Grequest_complete(request);
  MPI_Wait(&request, &status);
  MPI_Status_c2f(&status, fortran);
  MPI_Status_f2c(fortran, &back);
  MPI_Get_count(&back, MPI_DOUBLE, &count);
  MPI_Test_cancelled(&back, &flag);
  EXPECT(calls == 11 && count == 5 && flag);
}

static void generalized_request_may_be_freed_first(void)
{
  MPI_Request request;
  int calls = 0;
  MPI_Grequest_start(query, release, cancel, &calls, &request);
  MPI_Request copy = request;
  MPI_Request_free(&request);
  EXPECT(calls == 0);
  MPI_Grequest_complete(copy);
  EXPECT(calls == 1);
}

static int refuse(void *state)
{
  (void)state;
  return MPI_ERR_OTHER;
}

static void failure_to_free_is_the_outcome_of_the_call_that_frees(void)
{
  MPI_Request requests[3];
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  for (int i = 0; i < 3; i++)
    MPI_Grequest_start(query, refuse, cancel, NULL, &requests[i]);
  MPI_Request last = requests[2];
  EXPECT(MPI_Grequest_complete(requests[0]) == MPI_SUCCESS && MPI_Grequest_complete(requests[1]) == MPI_SUCCESS);
  EXPECT(MPI_Wait(&requests[0], MPI_STATUS_IGNORE) == MPI_ERR_OTHER);
  EXPECT(MPI_Request_free(&requests[1]) == MPI_ERR_OTHER);
  EXPECT(MPI_Request_free(&requests[2]) == MPI_SUCCESS && MPI_Grequest_complete(last) == MPI_ERR_OTHER);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
}

static void empty_messages_need_no_datatype(void)
{
  if (world_rank() == 0)
    EXPECT(MPI_Send(NULL, 0, MPI_DATATYPE_NULL, 1, 0, MPI_COMM_WORLD) == MPI_SUCCESS);
  else
    EXPECT(MPI_Recv(NULL, 0, MPI_DATATYPE_NULL, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE) == MPI_SUCCESS);
}

RUN_CASES(CASE(partitions_need_not_agree), CASE(partitioned_requests_match_in_order_of_creation),
          CASE(empty_partitions_arrive_when_sent), CASE(nonblocking_exchange),
          CASE(generalized_request_runs_its_callbacks), CASE(generalized_request_may_be_freed_first),
          CASE(failure_to_free_is_the_outcome_of_the_call_that_frees), CASE(empty_messages_need_no_datatype))
