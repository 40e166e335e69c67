/* A pattern for each further feature that SimGrid has too. */
#include "pattern.h"

#define WORLD MPI_COMM_WORLD

static int next(void) { return (rank + 1) % size; }
static int previous(void) { return (rank + size - 1) % size; }

static void barrier(void)
{
  for (int r = 0; r < rounds; r++)
    MPI_Barrier(WORLD);
}

static void sum_with(int blocks_in, void (*call)(double *out, double *in, int count), int checks)
{
  int count = bytes / (int)sizeof(double);
  double *out = (double *)(void *)blocks(blocks_in), *in = (double *)(void *)blocks(1);
  for (int r = 0; r < rounds; r++) {
    for (int i = 1; i <= blocks_in; i++)
      out[i * count - 1] = r;
    call(out, in, count);
    wrong += checks && in[count - 1] != (double)size * r;
  }
  free(out);
  free(in);
}

static void call_reduce(double *out, double *in, int count)
{
  MPI_Reduce(out, in, count, MPI_DOUBLE, MPI_SUM, 0, WORLD);
}

static void call_iallreduce(double *out, double *in, int count)
{
  MPI_Request request;
  MPI_Iallreduce(out, in, count, MPI_DOUBLE, MPI_SUM, WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void call_reduce_scatter(double *out, double *in, int count)
{
  int *counts = calloc((size_t)size, sizeof *counts);
  for (int i = 0; i < size; i++)
    counts[i] = count;
  MPI_Reduce_scatter(out, in, counts, MPI_DOUBLE, MPI_SUM, WORLD);
  free(counts);
}

static void reduce(void) { sum_with(1, call_reduce, rank == 0); }
static void iallreduce(void) { sum_with(1, call_iallreduce, 1); }
static void reduce_scatter(void) { sum_with(size, call_reduce_scatter, 1); }

static void scatter(void)
{
  char *out = blocks(rank == 0 ? size : 1), *in = blocks(1);
  for (int r = 0; r < rounds; r++) {
    for (int i = 0; rank == 0 && i < size; i++)
      stamp(block(out, i), i, r);
    MPI_Scatter(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, 0, WORLD);
    verify(in, rank, r);
  }
  free(out);
  free(in);
}

static void allgather(void)
{
  char *out = blocks(1), *in = blocks(size);
  for (int r = 0; r < rounds; r++) {
    stamp(out, rank, r);
    MPI_Allgather(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, WORLD);
    verify(block(in, next()), next(), r);
  }
  free(out);
  free(in);
}

/* The type's first eight bytes are at its start, and it spans at most twice the payload. */
static void shift_typed(MPI_Datatype type, int count)
{
  char *out = blocks(2), *in = blocks(2);
  MPI_Type_commit(&type);
  for (int r = 0; r < rounds; r++) {
    stamp(out, rank, r);
    MPI_Sendrecv(out, count, type, next(), 0, in, count, type, previous(), 0, WORLD, MPI_STATUS_IGNORE);
    verify(in, previous(), r);
  }
  MPI_Type_free(&type);
  free(out);
  free(in);
}

static void strided(void)
{
  MPI_Datatype type;
  MPI_Type_vector(bytes / 8, 1, 2, MPI_DOUBLE, &type);
  shift_typed(type, 1);
}

static void records(void)
{
  MPI_Datatype type;
  MPI_Type_create_struct(3, (int[]){2, 1, 1}, (MPI_Aint[]){0, 20, 32},
                         (MPI_Datatype[]){MPI_DOUBLE, MPI_INT, MPI_DOUBLE}, &type);
  shift_typed(type, bytes / 28);
}

static void put_fence(void)
{
  char *out = blocks(1), *in = blocks(2);
  MPI_Win window;
  MPI_Win_create(in, 2 * bytes, 1, MPI_INFO_NULL, WORLD, &window);
  MPI_Win_fence(0, window);
  for (int r = 0; r < rounds; r++) {
    stamp(out, rank, r);
    MPI_Put(out, bytes, MPI_BYTE, next(), r % 2 * bytes, bytes, MPI_BYTE, window);
    MPI_Win_fence(0, window);
    verify(block(in, r % 2), previous(), r);
  }
  MPI_Win_free(&window);
  free(out);
  free(in);
}

static void accumulate_lock(void)
{
  int count = bytes / (int)sizeof(int), *ones = calloc(2 * (size_t)count, sizeof *ones), *sums = ones + count;
  MPI_Win window;
  ones[0] = 1;
  MPI_Win_create(sums, bytes, sizeof(int), MPI_INFO_NULL, WORLD, &window);
  for (int r = 0; r < rounds; r++) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next(), 0, window);
    MPI_Accumulate(ones, count, MPI_INT, next(), 0, count, MPI_INT, MPI_SUM, window);
    MPI_Win_unlock(next(), window);
  }
  MPI_Win_free(&window);
  wrong += sums[0] != rounds;
  free(ones);
}

static void polling(void)
{
  char *out = blocks(1), *in = blocks(1);
  for (int r = 0; r < rounds; r++) {
    MPI_Request request;
    MPI_Irecv(in, bytes, MPI_BYTE, previous(), 0, WORLD, &request);
    usleep(1 + mix(rank, r) % 20);
    stamp(out, rank, r);
    MPI_Send(out, bytes, MPI_BYTE, next(), 0, WORLD);
    for (int done = 0; !done;)
      MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    verify(in, previous(), r);
  }
  free(out);
  free(in);
}

static void split(void)
{
  for (int r = 0; r < rounds; r++) {
    MPI_Comm part;
    int members;
    MPI_Comm_split(WORLD, rank % 2, (int)(mix(rank, r) % 1000), &part);
    MPI_Comm_size(part, &members);
    wrong += members != (size + 1 - rank % 2) / 2;
    MPI_Comm_free(&part);
  }
}

RUN_PATTERNS(PATTERN(barrier), PATTERN(reduce), PATTERN(iallreduce), PATTERN(reduce_scatter), PATTERN(scatter),
             PATTERN(allgather), PATTERN(strided), PATTERN(records), PATTERN(put_fence), PATTERN(accumulate_lock),
             PATTERN(polling), PATTERN(split))
