/* Times a cluster for `sluice calibrate`. It is standard MPI; build it with the cluster's own compiler:
 *
 *   mpicc -O2 sluice-measure.c -o sluice-measure
 *   mpirun -np 2 --map-by node ./sluice-measure > basics.csv
 *   mpirun -np 32 --map-by node ./sluice-measure collectives > collectives.csv
 *
 * The first form times messages between ranks 0 and 1, and copying and reducing on rank 0. The second times the
 * library's own choice of algorithms on all the ranks. `halo` times an exchange with both neighbours on a ring, to hold
 * against the same program under smpirun. Each row is the median of many tries. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(OPEN_MPI) || defined(SLUICE_MPI)
#define SELECTOR "ompi"
#elif defined(I_MPI_VERSION)
#define SELECTOR "impi"
#elif defined(MVAPICH2_VERSION)
#define SELECTOR "mvapich2"
#else
#define SELECTOR "mpich"
#endif

enum { MOST_TRIES = 201, LEAST_TRIES = 5, WINDOW = 64, BUFFER_BYTES = 128 << 20, LARGEST_MESSAGE = 8 << 20 };

#define SECONDS_FOR_EACH_SIZE 0.02

/* One try; the slowest rank's result counts. */
typedef double Timing(int bytes);

static int rank, size;
static char *out, *in;
static MPI_Comm comm;

static void pass(int from, int bytes)
{
  if (rank == from)
    MPI_Send(out, bytes, MPI_BYTE, 1 - rank, 0, comm);
  else
    MPI_Recv(in, bytes, MPI_BYTE, from, 0, comm, MPI_STATUS_IGNORE);
}

static void spin(double seconds)
{
  for (double end = MPI_Wtime() + seconds; MPI_Wtime() < end;) {
  }
}

/* Short operations are repeated within a try, so that reading the clock does not count. */
static int rounds_for(int bytes) { return bytes < 1 << 16 ? 16 : 1; }

/* The data that goes back is what came, so it is not left over in the other rank's cache. */
static double pingpong(int bytes)
{
  char *kept = out;
  out = in;
  double start = MPI_Wtime();
  for (int i = 0; i < 2 * rounds_for(bytes); i++)
    pass(i % 2, bytes);
  out = kept;
  return rank == 0 ? (MPI_Wtime() - start) / (2 * rounds_for(bytes)) : 0;
}

static double stream(int bytes)
{
  MPI_Request requests[WINDOW];
  double start = MPI_Wtime();
  for (int i = 0; i < WINDOW; i++) {
    size_t offset = (size_t)i * (size_t)bytes;
    if (rank == 0)
      MPI_Isend(out + offset, bytes, MPI_BYTE, 1, 0, comm, &requests[i]);
    else
      MPI_Irecv(in + offset, bytes, MPI_BYTE, 0, 0, comm, &requests[i]);
  }
  MPI_Waitall(WINDOW, requests, MPI_STATUSES_IGNORE);
  pass(1, 4);
  return rank == 0 ? (MPI_Wtime() - start) / WINDOW : 0;
}

/* Long enough for the other rank to be ready, or its message to have come. */
static double head_start(int bytes) { return 1e-4 + 1e-8 * bytes; }

static double one_side(int timed, int bytes)
{
  if (rank == timed)
    spin(head_start(bytes));
  double start = MPI_Wtime();
  pass(0, bytes);
  return rank == timed ? MPI_Wtime() - start : 0;
}

static double send_side(int bytes) { return one_side(0, bytes); }

static double receive_side(int bytes) { return one_side(1, bytes); }

static double isend_side(int bytes)
{
  MPI_Request request;
  if (rank == 1) {
    pass(0, bytes);
    return 0;
  }
  spin(head_start(0));
  double start = MPI_Wtime();
  MPI_Isend(out, bytes, MPI_BYTE, 1, 0, comm, &request);
  double seconds = MPI_Wtime() - start;
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  return seconds;
}

static double poll(int probing)
{
  MPI_Request request;
  int flag;
  MPI_Irecv(in, 1, MPI_BYTE, rank, 1, comm, &request);
  double start = MPI_Wtime();
  for (int i = 0; i < WINDOW; i++) {
    if (probing)
      MPI_Iprobe(MPI_ANY_SOURCE, 2, comm, &flag, MPI_STATUS_IGNORE);
    else
      MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
  }
  double seconds = (MPI_Wtime() - start) / WINDOW;
  MPI_Send(out, 1, MPI_BYTE, rank, 1, comm);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  return seconds;
}

static double failed_test(int bytes) { return poll(bytes < 0); }

static double failed_probe(int bytes) { return poll(bytes >= 0); }

/* The compiler must not drop a copy that nothing reads. */
static void *(*volatile copy_bytes)(void *, const void *, size_t) = memcpy;

static void copy_once(int bytes) { copy_bytes(in, out, (size_t)bytes); }

static void sum_once(int bytes) { MPI_Reduce_local(out, in, bytes / 4, MPI_INT, MPI_SUM); }

static void touch_once(int bytes)
{
  char *fresh = malloc((size_t)bytes);
  if (fresh)
    copy_bytes(fresh, out, (size_t)bytes);
  free(fresh);
}

static void halo_once(int bytes)
{
  MPI_Request requests[4];
  for (int side = 0; side < 2; side++) {
    int step = side ? 1 : size - 1;
    MPI_Irecv(in + side * bytes, bytes, MPI_BYTE, (rank + size - step) % size, side, comm, &requests[side]);
    MPI_Isend(out + side * bytes, bytes, MPI_BYTE, (rank + step) % size, side, comm, &requests[2 + side]);
  }
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

static void allreduce_once(int bytes) { MPI_Allreduce(out, in, bytes / 4, MPI_INT, MPI_SUM, comm); }

static void bcast_once(int bytes) { MPI_Bcast(in, bytes, MPI_BYTE, 0, comm); }

static void alltoall_once(int bytes) { MPI_Alltoall(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, comm); }

static double repeat(void (*once)(int bytes), int bytes, int rounds)
{
  double start = MPI_Wtime();
  for (int i = 0; i < rounds; i++)
    once(bytes);
  return (MPI_Wtime() - start) / rounds;
}

static double copy(int bytes) { return rank == 0 ? repeat(copy_once, bytes, rounds_for(bytes)) : 0; }

static double sum(int bytes) { return rank == 0 ? repeat(sum_once, bytes, rounds_for(bytes)) : 0; }

static double touch(int bytes) { return rank == 0 ? repeat(touch_once, bytes, 1) : 0; }

static double halo(int bytes) { return repeat(halo_once, bytes, rounds_for(bytes)); }

static double allreduce(int bytes) { return repeat(allreduce_once, bytes, 1); }

static double bcast(int bytes) { return repeat(bcast_once, bytes, 1); }

static double alltoall(int bytes) { return repeat(alltoall_once, bytes, 1); }

static int by_value(const void *a, const void *b)
{
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_time(Timing *timing, int bytes)
{
  double times[MOST_TRIES], start = MPI_Wtime(), agreed[2] = {0, 0};
  int tries = 0;
  timing(bytes); /* to warm up */
  while (tries < LEAST_TRIES || (tries < MOST_TRIES && agreed[1] < SECONDS_FOR_EACH_SIZE)) {
    MPI_Barrier(comm);
    double mine[2] = {timing(bytes), 0};
    mine[1] = MPI_Wtime() - start;
    MPI_Allreduce(mine, agreed, 2, MPI_DOUBLE, MPI_MAX, comm);
    times[tries++] = agreed[0];
  }
  qsort(times, (size_t)tries, sizeof *times, by_value);
  return times[tries / 2];
}

/* Sizes are multiples of 4, and grow by `percent` each time. */
static void sweep(const char *name, const char *algorithm, Timing *timing, int first, int last, int percent)
{
  for (long bytes = first; bytes <= last; bytes = (bytes * (100 + percent) / 100 + 3) / 4 * 4) {
    double seconds = median_time(timing, (int)bytes);
    if (rank == 0 && seconds > 0)
      printf("%s,%s,%d,%ld,%.6e\n", name, algorithm, size, bytes, seconds);
  }
}

static void measure_basics(void)
{
  MPI_Comm_split(MPI_COMM_WORLD, rank < 2 ? 0 : MPI_UNDEFINED, rank, &comm);
  if (comm == MPI_COMM_NULL)
    return;
  size = 2;
  sweep("pingpong", "", pingpong, 4, LARGEST_MESSAGE, 25);
  sweep("stream", "", stream, 4, BUFFER_BYTES / WINDOW, 200);
  sweep("send", "", send_side, 4, 1 << 20, 50);
  sweep("isend", "", isend_side, 4, 1 << 20, 50);
  sweep("recv", "", receive_side, 4, 1 << 20, 50);
  sweep("test", "", failed_test, 4, 4, 100);
  sweep("iprobe", "", failed_probe, 4, 4, 100);
  sweep("copy", "", copy, 8192, BUFFER_BYTES, 100);
  sweep("sum", "", sum, 8192, BUFFER_BYTES, 100);
  sweep("touch", "", touch, 1 << 18, BUFFER_BYTES, 100);
  MPI_Comm_free(&comm);
}

int main(int argc, char **argv)
{
  MPI_Init(&argc, &argv);
  comm = MPI_COMM_WORLD;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &size);
  const char *mode = argc > 1 ? argv[1] : "basics";
  if (size < 2 || (strcmp(mode, "basics") != 0 && strcmp(mode, "collectives") != 0 && strcmp(mode, "halo") != 0)) {
    if (rank == 0)
      fprintf(stderr, "usage: mpirun -np N %s [basics|collectives|halo], with N at least 2\n", argv[0]);
    MPI_Finalize();
    return 2;
  }
  char *memory = malloc(2 * (size_t)BUFFER_BYTES);
  if (!memory)
    return MPI_Abort(comm, 1);
  out = memset(memory, 0, 2 * (size_t)BUFFER_BYTES);
  in = out + BUFFER_BYTES;
  if (rank == 0)
    puts("collective,algorithm,ranks,bytes,seconds");
  if (strcmp(mode, "basics") == 0)
    measure_basics();
  if (strcmp(mode, "halo") == 0)
    sweep("halo", "", halo, 8, LARGEST_MESSAGE, 300);
  if (strcmp(mode, "collectives") == 0) {
    sweep("allreduce", SELECTOR, allreduce, 8, 4 * LARGEST_MESSAGE, 300);
    sweep("bcast", SELECTOR, bcast, 8, 4 * LARGEST_MESSAGE, 300);
    sweep("alltoall", SELECTOR, alltoall, 8, BUFFER_BYTES / 4 / size, 300);
  }
  free(memory);
  return MPI_Finalize();
}
