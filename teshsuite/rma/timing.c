/* Prints the microseconds that one-sided calls from rank 0 to rank 1 take. */
#include "expect.h"

#include <string.h>
#include <time.h>

enum { BYTES = 100000 };

static char exposed[BYTES], data[BYTES];
static double start;

static void lap(int reporter, const char *what)
{
  if (world_rank() == reporter)
    printf("%s: %.0f\n", what, (MPI_Wtime() - start) * 1e6);
  start = MPI_Wtime();
}

/* Unlike a barrier, it lets the ranks go at the same instant. */
static void line_up(void)
{
  double latest, now = MPI_Wtime();
  MPI_Allreduce(&now, &latest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  nanosleep(&(struct timespec){.tv_nsec = (long)((latest + 1e-3 - MPI_Wtime()) * 1e9)}, NULL);
  start = MPI_Wtime();
}

static void passive(MPI_Win win)
{
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win);
  lap(0, "lock");
  MPI_Put(data, BYTES, MPI_BYTE, 1, 0, BYTES, MPI_BYTE, win);
  MPI_Win_flush_local(1, win);
  lap(0, "put, at the origin");
  MPI_Win_flush(1, win);
  lap(0, "then at the target");
  MPI_Get(data, BYTES, MPI_BYTE, 1, 0, BYTES, MPI_BYTE, win);
  MPI_Win_flush(1, win);
  lap(0, "get");
  for (int i = 0; i < 300; i++)
    MPI_Get(data + i, 1, MPI_BYTE, 1, 0, 1, MPI_BYTE, win);
  MPI_Win_flush(1, win);
  lap(0, "300 small gets, in two waves");
  MPI_Put(data, 8, MPI_BYTE, 1, 0, 8, MPI_BYTE, win);
  MPI_Win_unlock(1, win);
  lap(0, "small put and unlock");
}

static void watched(MPI_Win win)
{
  MPI_Win_lock_all(MPI_MODE_NOCHECK, win);
  line_up();
  if (world_rank() == 0)
    MPI_Put("x", 1, MPI_BYTE, 1, 0, 1, MPI_BYTE, win);
  while (world_rank() == 1 && !*(volatile char *)exposed)
    MPI_Win_sync(win);
  lap(1, "until the target sees a put");
  MPI_Win_unlock_all(win);
}

static void active(MPI_Win win)
{
  MPI_Group world, other;
  MPI_Win_get_group(win, &world);
  MPI_Group_excl(world, 1, (int[]){world_rank()}, &other);
  line_up();
  if (world_rank() == 0) {
    MPI_Win_start(other, 0, win);
    MPI_Put(data, BYTES, MPI_BYTE, 1, 0, BYTES, MPI_BYTE, win);
    MPI_Win_complete(win);
  } else {
    MPI_Win_post(other, 0, win);
    MPI_Win_wait(win);
  }
  lap(1, "post to wait");
  line_up();
  MPI_Win_fence(0, win);
  lap(1, "empty fence");
  if (world_rank() == 0)
    MPI_Put(data, BYTES, MPI_BYTE, 1, 0, BYTES, MPI_BYTE, win);
  MPI_Win_fence(0, win);
  lap(1, "fence after a put");
  MPI_Group_free(&world);
  MPI_Group_free(&other);
}

int main(int argc, char **argv)
{
  MPI_Win win;
  MPI_Init(&argc, &argv);
  if (argc > 1 && strcmp(argv[1], "share") == 0)
    MPI_Win_allocate_shared(1, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &(void *){NULL}, &win);
  MPI_Win_create(exposed, BYTES, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  line_up();
  if (world_rank() == 0)
    passive(win);
  MPI_Barrier(MPI_COMM_WORLD);
  watched(win);
  active(win);
  MPI_Win_free(&win);
  return MPI_Finalize();
}
