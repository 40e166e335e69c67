/* Makes the calls that its arguments name, as COLLECTIVE BYTES pairs, with rank 0 as the root. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
  MPI_Init(&argc, &argv);
  int size;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (int i = 1; i + 1 < argc; i += 2) {
    int bytes = (int)strtol(argv[i + 1], NULL, 10);
    char *in = calloc((size_t)size + 1, 2 * (size_t)bytes + 1), *out = in + (size_t)size * (size_t)bytes;
    MPI_Request request;
    if (strcmp(argv[i], "bcast") == 0) {
      MPI_Bcast(in, bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
    } else if (strcmp(argv[i], "ibcast") == 0) {
      MPI_Ibcast(in, bytes, MPI_BYTE, 0, MPI_COMM_WORLD, &request);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else if (strcmp(argv[i], "allreduce") == 0) {
      MPI_Allreduce(in, out, bytes / 4, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    } else if (strcmp(argv[i], "allgather") == 0) {
      MPI_Allgather(in, bytes, MPI_BYTE, out, bytes, MPI_BYTE, MPI_COMM_WORLD);
    } else {
      MPI_Barrier(MPI_COMM_WORLD);
    }
    free(in);
  }
  MPI_Finalize();
  return 0;
}
