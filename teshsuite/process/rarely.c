/* Variables that no rank has written to yet are left out of the swap, until a message, a system call or a rank does
 * write to them. The arrays are large ones, unless COUNT is given. */
#include "expect.h"

#include <pthread.h>
#include <unistd.h>

#ifndef COUNT
#define COUNT 200000
#endif

enum { PAGE = 1024, STRETCH = 3 * PAGE };

static int zeros[COUNT], filled[COUNT] = {[COUNT - 1] = 7};
static int rank, last;

static void let_others_run(void) { MPI_Barrier(MPI_COMM_WORLD); }

static void by_message(int *at)
{
  int values[STRETCH] = {[0] = 5, [STRETCH - 1] = 6}, odd = rank % 2;
  MPI_Request request = MPI_REQUEST_NULL;
  if (odd)
    MPI_Irecv(at, STRETCH, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
  let_others_run();
  for (int other = 1; rank == 0 && other <= last; other += 2)
    MPI_Send(values, STRETCH, MPI_INT, other, 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  let_others_run();
  EXPECT(at[0] == 5 * odd && at[STRETCH - 1] == 6 * odd);
}

static void store(volatile int *at) { *at = rank; }

/* The page has been read and then written to with no effect, so no fault tells of the write that counts. */
static void store_again(volatile int *at)
{
  *at = *at;
  let_others_run();
  *at = rank;
}

static void store_by_system_call(volatile int *at)
{
  int ends[2];
  EXPECT(pipe(ends) == 0 && write(ends[1], &rank, sizeof rank) == sizeof rank);
  EXPECT(read(ends[0], (int *)at, sizeof rank) == sizeof rank && close(ends[0]) == 0 && close(ends[1]) == 0);
}

static void *store_and_end(void *at)
{
  store(at);
  return NULL;
}

static void store_by_thread(volatile int *at)
{
  pthread_t thread;
  EXPECT(pthread_create(&thread, NULL, store_and_end, (int *)at) == 0 && pthread_join(thread, NULL) == 0);
}

static void by_rank(void (*write_to)(volatile int *at), volatile int *at)
{
  if (rank % 2 || write_to == store_again)
    write_to(at);
  let_others_run();
  EXPECT(*at == (rank % 2 || write_to == store_again ? rank : 0));
}

static void in_every_way(int *at)
{
  void (*const ways[])(volatile int *) = {store, store_again, store_by_system_call, store_by_thread};
  for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
    by_rank(ways[i], at + i * PAGE);
  by_message(at + 4 * PAGE + 100);
}

/* Large arrays come to be moved. */
static void all_over(void)
{
  for (int i = 25 * PAGE; i < COUNT - 1; i += PAGE) {
    by_rank(store, &zeros[i]);
    by_rank(store, &filled[i]);
  }
  for (int i = 25 * PAGE; i < COUNT - 1; i += PAGE)
    EXPECT(zeros[i] == rank % 2 * rank && filled[i] == zeros[i] && filled[COUNT - 1] == 7);
}

int main(int argc, char **argv)
{
  MPI_Init(&argc, &argv);
  rank = world_rank();
  last = world_size() - 1;
  for (int round = 0; round < 2; round++) { /* the kernel watches small arrays only after some swaps */
    in_every_way(zeros + (2 + 9 * round) * PAGE);
    in_every_way(filled + (2 + 9 * round) * PAGE);
    for (int i = 0; i < 100; i++)
      let_others_run();
  }
  if (argc > 1)
    all_over();
  usleep(1000 * (unsigned)rank);
  volatile int *parting = &zeros[22 * PAGE];
  EXPECT(*parting == 0);
  MPI_Finalize();
  *parting = 1;
  return 0;
}
