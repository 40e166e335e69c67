/* behave HOW [ARGUMENT]...: the ways in which a program can use its arguments, and end. */
#include "expect.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Wildcard receives and ties in time, where any disorder in the simulator would show. */
static void race(void)
{
  for (int round = 0; round < 20; round++) {
    MPI_Status status;
    int value = world_rank();
    usleep((unsigned)(value * round % 3));
    for (int i = 1; world_rank() == 0 && i < world_size(); i++) {
      MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, round, MPI_COMM_WORLD, &status);
      printf("%d at %a\n", value, MPI_Wtime());
    }
    if (world_rank() != 0)
      MPI_Send(&value, 1, MPI_INT, 0, round, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  }
}

int main(int argc, char **argv)
{
  MPI_Init(&argc, &argv);
  int rank = world_rank(), last = rank == world_size() - 1, length;
  char host[MPI_MAX_PROCESSOR_NAME];
  MPI_Get_processor_name(host, &length);
  for (int i = 2; strcmp(argv[1], "echo") == 0 && last && i < argc; i++)
    printf("[%s]\n", argv[i]);
  if (strcmp(argv[1], "where") == 0)
    printf("%d of %d on %s\n", rank, world_size(), host);
  if (strcmp(argv[1], "sleep") == 0)
    sleep(1000 * (unsigned)rank);
  if (strcmp(argv[1], "race") == 0)
    race();
  if (strcmp(argv[1], "abort") == 0 && last)
    MPI_Abort(MPI_COMM_WORLD, 42);
  if (strcmp(argv[1], "deadlock") == 0)
    MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (strcmp(argv[1], "crash") == 0 && last)
    raise(SIGSEGV);
  MPI_Finalize();
  return strcmp(argv[1], "fail") == 0 && last ? 7 : 0;
}
