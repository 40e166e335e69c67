/* Prints the milliseconds that each rank's megabyte takes, as rank 0 sees it. */
#include "expect.h"

#include <stdlib.h>
#include <unistd.h>

enum { BYTES = 1000000 };

static void lap(const char *what)
{
  static double start;
  if (what && world_rank() == 0)
    printf("%s: %.0f\n", what, (MPI_Wtime() - start) * 1e3);
  MPI_Barrier(MPI_COMM_WORLD);
  start = MPI_Wtime();
}

int main(int argc, char **argv)
{
  MPI_File file;
  MPI_Request request;
  char *data = calloc(BYTES, 1);
  MPI_Init(&argc, &argv);
  MPI_Offset mine = (MPI_Offset)world_rank() * BYTES;
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  MPI_File_open(MPI_COMM_WORLD, argv[1], MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL,
                &file);
  lap(NULL);
  MPI_File_write_at_all(file, mine, data, BYTES, MPI_BYTE, MPI_STATUS_IGNORE);
  lap("write");
  MPI_File_read_at(file, mine, data, BYTES, MPI_BYTE, MPI_STATUS_IGNORE);
  lap("read");
  MPI_File_iwrite_at(file, mine, data, BYTES, MPI_BYTE, &request);
  usleep(15000);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  lap("write beside 15 ms of other work");
  MPI_File_close(&file);
  free(data);
  return MPI_Finalize();
}
