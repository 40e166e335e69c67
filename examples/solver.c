/* The communication of an iterative solver: each step exchanges edges with two neighbours, computes for 200 us, and
 * sums a vector of 32 KiB over all ranks. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

enum { STEPS = 10, EDGE = 1024, VECTOR = 4096 };

static double edges[4][EDGE], mine[VECTOR], sums[VECTOR];

int main(int argc, char **argv)
{
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int neighbours[2] = {(rank + 1) % size, (rank + size - 1) % size};

  for (int step = 0; step < STEPS; step++) {
    for (int side = 0; side < 2; side++)
      MPI_Sendrecv(edges[side], EDGE, MPI_DOUBLE, neighbours[side], 0, edges[2 + side], EDGE, MPI_DOUBLE,
                   neighbours[1 - side], 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    usleep(200);
    mine[0] = rank;
    MPI_Allreduce(mine, sums, VECTOR, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }

  if (rank == 0)
    printf("the ranks add up to %.0f\n", sums[0]);
  return MPI_Finalize();
}
