/* Variables that no rank has written to yet are left out of the swap, until a message or a rank does write to them. */
#include "expect.h"

#include <unistd.h>

static int received[5000], written[5000], written_last[5000];

int main(int argc, char **argv)
{
  MPI_Init(&argc, &argv);
  int rank = world_rank(), last = world_size() - 1, values[3000] = {[0] = 5, [2999] = 6};
  MPI_Request request;
  MPI_Irecv(received + 1500, 3000, MPI_INT, last, 0, MPI_COMM_WORLD, &request);
  MPI_Barrier(MPI_COMM_WORLD);
  for (int other = 0; rank == last && other <= last; other++)
    MPI_Send(values, 3000, MPI_INT, other, 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  written[2500] = rank % 2 ? rank : 0;
  MPI_Barrier(MPI_COMM_WORLD);
  EXPECT(received[1500] == 5 && received[4499] == 6 && written[2500] == (rank % 2 ? rank : 0));
  usleep(1000 * (unsigned)rank);
  volatile int *parting = &written_last[2500];
  EXPECT(*parting == 0);
  MPI_Finalize();
  *parting = 1;
  return 0;
}
