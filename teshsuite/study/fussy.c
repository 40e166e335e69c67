/* Misbehaves on some numbers of ranks: on 3 it fails until a file "allowed" exists, on 4 it takes 256 MiB and never
 * ends, and on 5 it interrupts whoever started it. */
#include "expect.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
  static char *volatile hoard;
  MPI_Init(&argc, &argv);
  MPI_Barrier(MPI_COMM_WORLD);
  if (world_size() == 3 && access("allowed", F_OK) != 0)
    MPI_Abort(MPI_COMM_WORLD, 9);
  if (world_size() == 4 && (hoard = malloc(256 << 20)))
    memset(hoard, 1, 256 << 20);
  if (world_size() == 5)
    kill(getppid(), SIGTERM);
  while (world_size() > 3)
    sigsuspend(&(sigset_t){0});
  return MPI_Finalize();
}
