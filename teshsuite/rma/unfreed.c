/* Rank 0 reads the globals of ranks that have gone on to MPI_Finalize long before. */
#include "expect.h"

#include <unistd.h>

static int exposed;

int main(int argc, char **argv)
{
  MPI_Win win;
  int values[2];
  MPI_Init(&argc, &argv);
  exposed = 40 + world_rank();
  MPI_Win_create(&exposed, sizeof exposed, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  if (world_rank() == 0) {
    sleep(1);
    MPI_Win_lock_all(0, win);
    for (int i = 0; i < 2; i++)
      MPI_Get(&values[i], 1, MPI_INT, 1 + i, 0, 1, MPI_INT, win);
    MPI_Win_unlock_all(win);
    printf("%d %d\n", values[0], values[1]);
  }
  MPI_Finalize();
  exposed = -1;
  return 0;
}
