/* Asks for more than there is, of what its argument names. */
#include <mpi.h>
#include <string.h>

int main(int argc, char **argv)
{
  static char message[4000];
  MPI_Init(&argc, &argv);
  for (MPI_Datatype type = MPI_INT; strcmp(argv[1], "datatype") == 0;)
    MPI_Type_dup(type, &type);
  while (strcmp(argv[1], "messages") == 0)
    MPI_Send(message, sizeof message, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
  return MPI_Finalize();
}
