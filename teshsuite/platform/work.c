/* work compute|sleep AMOUNT...: rank i computes the i-th amount in flops, or sleeps as many microseconds, and prints
 * when it is done. */
#include <mpi.h>
#include <smpi/smpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  double amount = strtod(argv[2 + rank], NULL);
  if (strcmp(argv[1], "compute") == 0)
    smpi_execute_flops(amount);
  else
    usleep((useconds_t)amount);
  printf("rank %d: %.4f\n", rank, MPI_Wtime());
  MPI_Finalize();
  return 0;
}
