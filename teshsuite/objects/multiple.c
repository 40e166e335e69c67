/* MPI_THREAD_MULTIPLE, on an even number of ranks. */
#include "cases.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <unistd.h>

enum { THREADS = 3, ROUNDS = 5 };

static int own_rank; /* a global, which must be the rank's own in every thread */
static MPI_Comm comms[THREADS];
static atomic_int arrived;

int MPI_Init(int *argc, char ***argv)
{
  int level, error = MPI_Init_thread(argc, argv, MPI_THREAD_MULTIPLE, &level);
  EXPECT(level == MPI_THREAD_MULTIPLE);
  return error;
}

static void run_threads(void *(*run)(void *index), int count, void (*meanwhile)(void))
{
  pthread_t threads[THREADS];
  own_rank = world_rank();
  arrived = 0;
  for (intptr_t i = 0; i < count; i++)
    EXPECT(pthread_create(&threads[i], NULL, run, (void *)i) == 0);
  if (meanwhile)
    meanwhile();
  for (int i = 0; i < count; i++)
    EXPECT(pthread_join(threads[i], NULL) == 0);
}

/* Each thread's peer is another thread of the other rank, so no order of whole calls would do. */
static void *exchange_and_reduce(void *argument)
{
  static _Thread_local int index;
  int is_main, got, sum;
  index = (int)(intptr_t)argument;
  MPI_Is_thread_main(&is_main);
  EXPECT(!is_main);
  for (int round = 0; round < ROUNDS; round++) {
    MPI_Sendrecv(&own_rank, 1, MPI_INT, own_rank ^ 1, (index + 1) % THREADS, &got, 1, MPI_INT, own_rank ^ 1, index,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Allreduce(&index, &sum, 1, MPI_INT, MPI_SUM, comms[index]);
    EXPECT(got == (world_rank() ^ 1) && sum == (int)(intptr_t)argument * world_size());
  }
  return NULL;
}

static void threads_block_side_by_side(void)
{
  for (int i = 0; i < THREADS; i++)
    MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
  run_threads(exchange_and_reduce, THREADS, NULL);
  for (int i = 0; i < THREADS; i++)
    MPI_Comm_free(&comms[i]);
}

static void *create_by_tag(void *argument)
{
  int index = (int)(intptr_t)argument, least;
  MPI_Group group;
  MPI_Comm comm;
  usleep(own_rank % 2 == index ? 500 : 0);
  MPI_Comm_group(MPI_COMM_WORLD, &group);
  MPI_Comm_create_group(MPI_COMM_WORLD, group, index, &comm);
  MPI_Allreduce(&index, &least, 1, MPI_INT, MPI_MIN, comm);
  EXPECT(least == index);
  MPI_Comm_free(&comm);
  MPI_Group_free(&group);
  return NULL;
}

static void tags_tell_creations_apart(void) { run_threads(create_by_tag, 2, NULL); }

static void *receive_from_own_rank(void *unused)
{
  MPI_Recv(NULL, 0, MPI_INT, own_rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Barrier(MPI_COMM_WORLD);
  arrived = 1;
  return unused;
}

static void send_and_spin(void)
{
  MPI_Ssend(NULL, 0, MPI_INT, own_rank, 0, MPI_COMM_WORLD);
  while (!arrived)
    if (own_rank % 2)
      sched_yield();
}

static void a_spinning_thread_lets_time_pass(void) { run_threads(receive_from_own_rank, 1, send_and_spin); }

static void *wait_for_sleeper(void *unused)
{
  MPI_Recv(NULL, 0, MPI_INT, own_rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return unused;
}

/* It would take an hour if waiting threads were given turns. */
static void waiting_costs_no_real_time(void)
{
  double start = MPI_Wtime();
  if (world_rank() % 2) {
    run_threads(wait_for_sleeper, 1, NULL);
  } else {
    sleep(3600);
    MPI_Send(NULL, 0, MPI_INT, world_rank() + 1, 0, MPI_COMM_WORLD);
  }
  EXPECT(fabs(MPI_Wtime() - start - 3600) < 1);
}

static void sessions_grant_what_is_asked(void)
{
  const char *const levels[] = {"MPI_THREAD_FUNNELED", "MPI_THREAD_MULTIPLE"};
  for (int i = 0; i < 2; i++) {
    MPI_Session session;
    MPI_Info asked, granted;
    char level[32];
    MPI_Info_create(&asked);
    MPI_Info_set(asked, "thread_level", levels[i]);
    MPI_Session_init(asked, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Session_get_info(session, &granted);
    MPI_Info_get(granted, "thread_level", sizeof level - 1, level, &(int){0});
    EXPECT(strcmp(level, levels[i]) == 0);
    MPI_Session_finalize(&session);
  }
}

static void deadlock(void) { run_threads(receive_from_own_rank, 1, NULL); }

RUN_CASES(CASE(threads_block_side_by_side), CASE(tags_tell_creations_apart), CASE(a_spinning_thread_lets_time_pass),
          CASE(waiting_costs_no_real_time), CASE(sessions_grant_what_is_asked), CASE(deadlock))
