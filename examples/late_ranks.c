/* A broadcast that one rank in eight reaches 10 ms late. In a binomial tree, all below a late rank wait for it;
 * bcast:arrival_pattern_aware_wait serves the punctual ranks first. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
  static char data[16384];
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  int late = rank > 0 && rank % 8 == 0;
  if (late)
    usleep(10000);
  double start = MPI_Wtime();
  MPI_Bcast(data, sizeof data, MPI_CHAR, 0, MPI_COMM_WORLD);
  double mine[2] = {late ? 0 : MPI_Wtime() - start, !late}, sums[2];

  MPI_Reduce(mine, sums, 2, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0)
    printf("a punctual rank spends %.1f ms in MPI_Bcast\n", 1e3 * sums[0] / sums[1]);
  return MPI_Finalize();
}
