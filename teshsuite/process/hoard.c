/* Each rank fills 32 MiB, and the first then computes for long enough that the simulator looks at the memory. */
#include "expect.h"

#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv)
{
  static char *volatile hoard;
  MPI_Init(&argc, &argv);
  if ((hoard = malloc(32 << 20)))
    memset(hoard, 1, 32 << 20);
  MPI_Barrier(MPI_COMM_WORLD);
  struct timespec start, now;
  syscall(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &start);
  do
    syscall(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &now);
  while (world_rank() == 0 && (double)(now.tv_sec - start.tv_sec) + 1e-9 * (double)(now.tv_nsec - start.tv_nsec) < 0.3);
  return MPI_Finalize();
}
