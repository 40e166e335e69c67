/* With an argument, rank 1 writes past the end of a global array. */
#include "expect.h"

static int values[10];

int main(int argc, char **argv)
{
  MPI_Init(&argc, &argv);
  int rank = world_rank();
  values[0] = rank;
  MPI_Allreduce(MPI_IN_PLACE, values, 10, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_WORLD);
  values[rank == 1 ? 8 + argc : 1] = 1;
  if (rank == 0)
    printf("the ranks add up to %d\n", values[0]);
  return MPI_Finalize();
}
