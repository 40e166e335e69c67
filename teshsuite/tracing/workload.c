/* Programs to trace. They are plain MPI, so that SimGrid can run them too. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

enum { COUNT = 20000, MOST_RANKS = 8 };

static int rank, size;
static double *in, *out;

/* Rank 1 works for 30 ms and the others for 10; then it sends 160 kB to rank 0, and all meet. */
#line 100
static void lopsided(void)
{
  usleep(rank == 1 ? 30000 : 10000);
  if (rank == 1)
    MPI_Send(in, COUNT, MPI_DOUBLE, 0, 5, WORLD);
  if (rank == 0)
    MPI_Recv(out, COUNT, MPI_DOUBLE, 1, 5, WORLD, IGNORE);
  MPI_Barrier(WORLD);
}

static void stuck(void)
{
  usleep(1000 * rank);
  MPI_Send(in, 1, MPI_DOUBLE, 1 - rank, 1, WORLD);
  MPI_Recv(out, 1, MPI_DOUBLE, 1 - rank, 2, WORLD, IGNORE);
}

static void halo(MPI_Comm comm, int count)
{
  MPI_Request requests[2];
  MPI_Irecv(out, count, MPI_DOUBLE, (rank + size - 1) % size, 3, comm, &requests[0]);
  MPI_Isend(in, count, MPI_DOUBLE, (rank + 1) % size, 3, comm, &requests[1]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void stencil(void)
{
  for (int step = 0; step < 20; step++) {
    usleep(100 + 200 * (rank * 20 / size == step));
    halo(WORLD, 1000);
    if (step % 4 == 3)
      MPI_Allreduce(in, out, 100, MPI_DOUBLE, MPI_SUM, WORLD);
  }
}

/* What SimGrid's traces can express. */
static void common(void)
{
  int counts[MOST_RANKS], mine[MOST_RANKS] = {0}, places[MOST_RANKS];
  for (int i = 0; i < size; i++) {
    counts[i] = 100 * (i + 1);
    mine[i] = 100 * (rank + 1);
    places[i] = 1000 * i;
  }
  lopsided();
  halo(WORLD, COUNT);
  MPI_Sendrecv(in, 900, MPI_INT, (rank + 1) % size, 0, out, 900, MPI_INT, (rank + size - 1) % size, 0, WORLD, IGNORE);
  MPI_Bcast(in, 3000, MPI_FLOAT, 2, WORLD);
  MPI_Allreduce(in, out, COUNT, MPI_DOUBLE, MPI_SUM, WORLD);
  MPI_Alltoall(in, 500, MPI_SHORT, out, 500, MPI_SHORT, WORLD);
  MPI_Gather(in, 700, MPI_INT, out, 700, MPI_INT, 1, WORLD);
  MPI_Scatter(in, 300, MPI_LONG, out, 300, MPI_LONG, 3, WORLD);
  MPI_Reduce(in, out, 400, MPI_INT, MPI_MAX, 1, WORLD);
  MPI_Allgather(in, 200, MPI_INT, out, 200, MPI_INT, WORLD);
  MPI_Allgatherv(in, *mine, MPI_INT, out, counts, places, MPI_INT, WORLD);
  MPI_Alltoallv(in, counts, places, MPI_INT, out, mine, places, MPI_INT, WORLD);
  MPI_Gatherv(in, *mine, MPI_INT, out, counts, places, MPI_INT, 2, WORLD);
  MPI_Scatterv(in, counts, places, MPI_INT, out, *mine, MPI_INT, 0, WORLD);
  MPI_Reduce_scatter(in, out, counts, MPI_DOUBLE, MPI_SUM, WORLD);
  MPI_Scan(in, out, 50, MPI_DOUBLE, MPI_SUM, WORLD);
}

/* What they cannot. */
static void beyond(void)
{
  MPI_Comm half, copy;
  MPI_Request requests[3];
  MPI_Comm_split(WORLD, rank % 2, -rank, &half);
  MPI_Comm_dup(WORLD, &copy);
  MPI_Iallreduce(in, out + COUNT, 5000, MPI_DOUBLE, MPI_SUM, half, &requests[0]);
  MPI_Irecv(out, 10, MPI_INT, MPI_ANY_SOURCE, 99, WORLD, &requests[2]);
  halo(copy, 9000);
  MPI_Cancel(&requests[2]);
  MPI_Wait(&requests[2], IGNORE);
  MPI_Issend(in, 10, MPI_INT, (rank + 1) % size, 1, WORLD, &requests[1]);
  MPI_Recv(out, 10, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, IGNORE);
  MPI_Wait(&requests[1], IGNORE);
  MPI_Wait(&requests[0], IGNORE);
  MPI_Sendrecv(in, 9, MPI_INT, rank, 0, out, 9, MPI_INT, rank, 0, WORLD, IGNORE);
  MPI_Bcast(in, 1000 + rank % 2, MPI_INT, 1, half);
  MPI_Reduce_scatter_block(in, out, 100, MPI_INT, MPI_SUM, WORLD);
  MPI_Comm_free(&half);
  MPI_Comm_free(&copy);
}

/* Which worker is heard first is decided by ties, and decides how long all takes. */
static void racing(void)
{
  MPI_Status status;
  for (int round = 0; round < 50; round++) {
    for (int readings = 0; readings < 3; readings++)
      (rank + round) % 2 ? (void)MPI_Wtime() : (void)usleep(0);
    if (rank > 0)
      MPI_Ssend(in, 1, MPI_INT, 0, round, WORLD);
    for (int i = 1; rank == 0 && i < size; i++) {
      MPI_Recv(out, 1, MPI_INT, MPI_ANY_SOURCE, round, WORLD, &status);
      usleep(i * status.MPI_SOURCE);
    }
    MPI_Barrier(WORLD);
  }
}

static void chatty(void)
{
  for (int round = 0; round < 60000; round++)
    halo(WORLD, 1);
}

static char *program;

static void spawning(void)
{
  MPI_Comm children;
  MPI_Comm_spawn(program, (char *[]){"stencil", NULL}, 1, MPI_INFO_NULL, 0, WORLD, &children, MPI_ERRCODES_IGNORE);
}

int main(int argc, char **argv)
{
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  program = argv[0];
  size_t room = strcmp(argv[1], "stencil") == 0 ? 1000 : 2 * COUNT;
  in = calloc(room, sizeof *in);
  out = calloc(room, sizeof *out);
  const char *names[] = {"lopsided", "stuck", "stencil", "common", "beyond", "racing", "chatty", "spawning"};
  void (*const programs[])(void) = {lopsided, stuck, stencil, common, beyond, racing, chatty, spawning};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if (strcmp(argv[1], names[i]) == 0)
      programs[i]();
  free(in);
  free(out);
  MPI_Finalize();
  return 0;
}
