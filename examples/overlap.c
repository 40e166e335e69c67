/* overlap BYTES: a reduction that goes on while the ranks work for 10 ms. On a long vector, ireduce:chain keeps every
 * link busy with one fragment after another, where a binomial tree sends the whole vector log P times in a row. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int count = (argc > 1 ? atoi(argv[1]) : 8) / (int)sizeof(double);
  double *mine = calloc((size_t)count, sizeof *mine), *sum = calloc((size_t)count, sizeof *sum);

  MPI_Request request;
  MPI_Ireduce(mine, sum, count, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD, &request);
  usleep(10000);
  double start = MPI_Wtime();
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  if (rank == 0)
    printf("the root waits %.1f ms after its work\n", 1e3 * (MPI_Wtime() - start));

  free(mine);
  free(sum);
  return MPI_Finalize();
}
