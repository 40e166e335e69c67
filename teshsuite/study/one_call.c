/* one_call gather|allreduce|bcast BYTES: makes that call once, with real data, and prints each rank's time in it. */
#include "expect.h"

#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
  MPI_Init(&argc, &argv);
  int count = atoi(argv[2]) / 4, size = world_size();
  int *out = calloc((size_t)count, sizeof *out), *in = calloc((size_t)count * (size_t)size, sizeof *in);
  out[count - 1] = 1;
  in[count - 1] = world_rank() == 0;
  if (strcmp(argv[1], "gather") == 0)
    MPI_Gather(out, count, MPI_INT, in, count, MPI_INT, 0, MPI_COMM_WORLD);
  else if (strcmp(argv[1], "allreduce") == 0)
    MPI_Allreduce(out, in, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  else
    MPI_Bcast(in, count, MPI_INT, 0, MPI_COMM_WORLD);
  printf("%.9e\n", MPI_Wtime());
  EXPECT(in[count - 1] == (*argv[1] == 'a' ? size : *argv[1] == 'b' || world_rank() == 0));
  free(out);
  free(in);
  return MPI_Finalize();
}
