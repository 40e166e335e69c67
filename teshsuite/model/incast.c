/* incast BYTES [LATE_MICROSECONDS]: every other rank sends to rank 0, which prints when it has received all. */
#include "expect.h"

#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
  MPI_Init(&argc, &argv);
  int bytes = atoi(argv[1]), senders = world_size() - 1;
  char *data = calloc((size_t)senders, (size_t)bytes + 1);
  if (world_rank() == 0) {
    MPI_Request *requests = calloc((size_t)senders, sizeof *requests);
    usleep(argc > 2 ? (unsigned)atoi(argv[2]) : 0);
    for (int i = 0; i < senders; i++)
      MPI_Irecv(data + i * bytes, bytes, MPI_BYTE, i + 1, 0, MPI_COMM_WORLD, &requests[i]);
    MPI_Waitall(senders, requests, MPI_STATUSES_IGNORE);
    printf("received at %.9e\n", MPI_Wtime());
    free(requests);
  } else {
    MPI_Send(data, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    if (getenv("SHOW_SENDS"))
      printf("sent at %.9e\n", MPI_Wtime());
  }
  free(data);
  return MPI_Finalize();
}
