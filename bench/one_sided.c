/* one_sided MODE BYTES ROUNDS: each rank reaches its two neighbours on a ring, and rank 0 prints the simulated time. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  MPI_Win win;
  MPI_Group neighbours;
  int peers[2], count;
  double *data;
} Ring;

static void put_to(const Ring *ring, int side)
{
  MPI_Put(ring->data, ring->count, MPI_DOUBLE, ring->peers[side], side * ring->count, ring->count, MPI_DOUBLE,
          ring->win);
}

static void fence(const Ring *ring)
{
  put_to(ring, 0);
  put_to(ring, 1);
  MPI_Win_fence(0, ring->win);
}

static void post(const Ring *ring)
{
  MPI_Win_post(ring->neighbours, 0, ring->win);
  MPI_Win_start(ring->neighbours, 0, ring->win);
  put_to(ring, 0);
  put_to(ring, 1);
  MPI_Win_complete(ring->win);
  MPI_Win_wait(ring->win);
}

static void lock(const Ring *ring)
{
  for (int side = 0; side < 2; side++) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, ring->peers[side], 0, ring->win);
    put_to(ring, side);
    MPI_Win_unlock(ring->peers[side], ring->win);
  }
}

static void accumulate(const Ring *ring)
{
  for (int side = 0; side < 2; side++)
    MPI_Accumulate(ring->data, ring->count, MPI_DOUBLE, ring->peers[side], 0, ring->count, MPI_DOUBLE, MPI_SUM,
                   ring->win);
  MPI_Win_flush_all(ring->win);
}

static void get(const Ring *ring)
{
  MPI_Get(ring->data, ring->count, MPI_DOUBLE, ring->peers[0], 0, ring->count, MPI_DOUBLE, ring->win);
  MPI_Win_flush(ring->peers[0], ring->win);
}

static void counter(const Ring *ring)
{
  MPI_Fetch_and_op(&(double){1}, ring->data, MPI_DOUBLE, 0, 0, MPI_SUM, ring->win);
  MPI_Win_flush(0, ring->win);
}

static const struct {
  const char *name;
  void (*round)(const Ring *ring);
  int locks_all;
} modes[] = {{"fence", fence, 0},           {"post", post, 0}, {"lock", lock, 0},
             {"accumulate", accumulate, 1}, {"get", get, 1},   {"counter", counter, 1}};

int main(int argc, char **argv)
{
  int rank, size;
  size_t mode = 0, mode_count = sizeof modes / sizeof *modes;
  while (argc == 4 && mode < mode_count && strcmp(modes[mode].name, argv[1]) != 0)
    mode++;
  if (argc != 4 || mode == mode_count) {
    fputs("usage: one_sided fence|post|lock|accumulate|get|counter BYTES ROUNDS\n", stderr);
    return 2;
  }
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Group world;
  long bytes = strtol(argv[2], NULL, 10);
  Ring ring = {.peers = {(rank + 1) % size, (rank + size - 1) % size}, .count = (int)(bytes / 8)};
  ring.data = calloc(3, (size_t)bytes);
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_incl(world, 2, ring.peers, &ring.neighbours);
  MPI_Win_create(ring.data + ring.count, 2 * bytes, 8, MPI_INFO_NULL, MPI_COMM_WORLD, &ring.win);
  if (modes[mode].round == fence)
    MPI_Win_fence(0, ring.win);
  if (modes[mode].locks_all)
    MPI_Win_lock_all(0, ring.win);
  double start = MPI_Wtime();
  for (long left = strtol(argv[3], NULL, 10); left > 0; left--)
    modes[mode].round(&ring);
  if (rank == 0)
    printf("%.6g\n", MPI_Wtime() - start);
  if (modes[mode].locks_all)
    MPI_Win_unlock_all(ring.win);
  MPI_Win_free(&ring.win);
  MPI_Group_free(&ring.neighbours);
  MPI_Group_free(&world);
  free(ring.data);
  return MPI_Finalize();
}
