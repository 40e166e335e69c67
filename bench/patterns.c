/* The communication patterns of the headline benchmark. */
#include "pattern.h"

static void idle(void) {}

static void pingpong(void)
{
  char *buf = blocks(1);
  int peer = rank ^ 1;
  for (int r = 0; r < 2 * rounds && peer < size; r++) {
    if (r % 2 == rank % 2) {
      stamp(buf, rank, r);
      MPI_Send(buf, bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD);
    } else {
      MPI_Recv(buf, bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      verify(buf, peer, r);
    }
  }
  free(buf);
}

/* Six-neighbour exchange on a periodic cube, after up to `jitter` microseconds of work. */
static void halo_with(int jitter)
{
  int side = 1, peers[6];
  while (side * side * side < size)
    side++;
  if (side * side * side != size)
    MPI_Abort(MPI_COMM_WORLD, 2);
  for (int d = 0, stride = 1; d < 3; d++, stride *= side) {
    int at = rank / stride % side;
    peers[2 * d] = rank + ((at + 1) % side - at) * stride;
    peers[2 * d + 1] = rank + ((at + side - 1) % side - at) * stride;
  }
  char *out = blocks(1), *in = blocks(6);
  MPI_Request requests[12];
  for (int r = 0; r < rounds; r++) {
    if (jitter)
      usleep(1 + mix(rank, r) % jitter);
    stamp(out, rank, r);
    for (int i = 0; i < 6; i++)
      MPI_Irecv(block(in, i), bytes, MPI_BYTE, peers[i], i ^ 1, MPI_COMM_WORLD, &requests[i]);
    for (int i = 0; i < 6; i++)
      MPI_Isend(out, bytes, MPI_BYTE, peers[i], i, MPI_COMM_WORLD, &requests[6 + i]);
    MPI_Waitall(12, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < 6; i++)
      verify(block(in, i), peers[i], r);
  }
  free(out);
  free(in);
}

static void halo(void) { halo_with(0); }
static void halo_jitter(void) { halo_with(50); }

/* Messages of unequal sizes to scattered peers: no two flows end together. */
static void scattered(void)
{
  enum { FAN = 4 };
  char *out = blocks(1), *in = blocks(FAN);
  MPI_Request requests[2 * FAN];
  int from[FAN];
  for (int r = 0; r < rounds; r++) {
    stamp(out, rank, r);
    for (int i = 0; i < FAN; i++) {
      int shift = 1 + mix(r, i) % (size - 1);
      int length = 8 + mix(rank, r * FAN + i) % (bytes - 7);
      from[i] = (rank + size - shift) % size;
      MPI_Irecv(block(in, i), bytes, MPI_BYTE, from[i], i, MPI_COMM_WORLD, &requests[i]);
      MPI_Isend(out, length, MPI_BYTE, (rank + shift) % size, i, MPI_COMM_WORLD, &requests[FAN + i]);
    }
    MPI_Waitall(2 * FAN, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < FAN; i++)
      verify(block(in, i), from[i], r);
  }
  free(out);
  free(in);
}

/* Rank 0 serves every other rank through a wildcard receive: long unexpected queues. */
static void workers(void)
{
  char *buf = blocks(1);
  MPI_Status status;
  for (int n = 0; rank == 0 && n < rounds * (size - 1); n++) {
    MPI_Recv(buf, bytes, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
    verify(buf, status.MPI_SOURCE, status.MPI_TAG);
    stamp(buf, 0, status.MPI_TAG);
    MPI_Send(buf, bytes, MPI_BYTE, status.MPI_SOURCE, 0, MPI_COMM_WORLD);
  }
  for (int r = 0; rank != 0 && r < rounds; r++) {
    usleep(1 + mix(rank, r) % 1000);
    stamp(buf, rank, r);
    MPI_Send(buf, bytes, MPI_BYTE, 0, r, MPI_COMM_WORLD);
    MPI_Recv(buf, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    verify(buf, 0, r);
  }
  free(buf);
}

static void allreduce(void)
{
  int count = bytes / (int)sizeof(double);
  double *out = (double *)(void *)blocks(1), *in = (double *)(void *)blocks(1);
  for (int r = 0; r < rounds; r++) {
    out[count - 1] = rank + r;
    MPI_Allreduce(out, in, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    wrong += in[count - 1] != size * (size - 1.0) / 2 + (double)size * r;
  }
  free(out);
  free(in);
}

static void bcast(void)
{
  char *buf = blocks(1);
  for (int r = 0; r < rounds; r++) {
    stamp(buf + bytes - 8, rank, r);
    MPI_Bcast(buf, bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
    verify(buf + bytes - 8, 0, r);
  }
  free(buf);
}

static void gather(void)
{
  char *out = blocks(1), *in = blocks(rank == 0 ? size : 1);
  for (int r = 0; r < rounds; r++) {
    stamp(out, rank, r);
    MPI_Gather(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
    for (int i = 0; rank == 0 && i < size; i++)
      verify(block(in, i), i, r);
  }
  free(out);
  free(in);
}

static void alltoall(void)
{
  char *out = blocks(size), *in = blocks(size);
  for (int r = 0; r < rounds; r++) {
    for (int i = 0; i < size; i++)
      stamp(block(out, i), rank, r + i);
    MPI_Alltoall(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, MPI_COMM_WORLD);
    for (int i = 0; i < size; i++)
      verify(block(in, i), i, r + rank);
  }
  free(out);
  free(in);
}

RUN_PATTERNS(PATTERN(idle), PATTERN(pingpong), PATTERN(halo), PATTERN(halo_jitter), PATTERN(scattered),
             PATTERN(workers), PATTERN(allreduce), PATTERN(bcast), PATTERN(gather), PATTERN(alltoall))
