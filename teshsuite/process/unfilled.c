/* Buffers that are mostly never written. */
#include "cases.h"

#include <stdlib.h>

enum { COUNT = 1 << 19, MARKS = 5 };

static int place(int mark) { return mark * (COUNT - 1) / (MARKS - 1); }

static long resident_kib(void)
{
  char line[256];
  long kib = -1;
  FILE *status = fopen("/proc/self/status", "r");
  EXPECT(status);
  while (kib < 0 && fgets(line, sizeof line, status))
    kib = strncmp(line, "RssAnon:", 8) == 0 ? strtol(line + 8, NULL, 10) : -1;
  fclose(status);
  return kib;
}

/* What was in the result before must go, where zeros take its place too. */
static void reduces(void)
{
  double *in = calloc(COUNT, sizeof *in), *out = calloc(COUNT, sizeof *out), sum = 0;
  for (int mark = 0; mark < MARKS; mark++) {
    in[place(mark)] = mark == world_rank() % MARKS ? 0 : 1;
    out[place(mark) / 3] = 7;
  }
  MPI_Allreduce(in, out, COUNT, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  for (int i = 0; i < COUNT; i++)
    sum += out[i];
  EXPECT(sum == world_size() * (MARKS - 1));
  MPI_Allreduce(in, out, COUNT, MPI_DOUBLE, MPI_PROD, MPI_COMM_WORLD);
  for (int i = 0; i < COUNT; i++)
    EXPECT(out[i] == 0);
  free(in);
  free(out);
}

static void recycled_blocks_are_cleared(void)
{
  for (int round = 0; round < 3; round++) {
    volatile char *block = calloc(COUNT, 1);
    for (int mark = 0; mark < MARKS; mark++) {
      EXPECT(block[place(mark)] == 0);
      block[place(mark)] = 1;
    }
    free((char *)block);
  }
}

static void cost_no_memory(void)
{
  long before = resident_kib();
  char *buffer = calloc(COUNT, 8);
  buffer[COUNT] = (char)(world_rank() + 1);
  MPI_Bcast(buffer, COUNT, MPI_INT64_T, 0, MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_WORLD);
  EXPECT(buffer[COUNT] == 1);
  EXPECT(resident_kib() - before < world_size() * (COUNT / 512L));
  free(buffer);
}

RUN_CASES(CASE(cost_no_memory), CASE(reduces), CASE(recycled_blocks_are_cleared))
