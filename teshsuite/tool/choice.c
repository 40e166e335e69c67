/* choice NUMBER: sets the selector through MPI_T, and calls a collective. */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
  int level, index, count, number = atoi(argv[1]);
  MPI_T_cvar_handle handle;
  MPI_Init(&argc, &argv);
  MPI_T_init_thread(MPI_THREAD_SINGLE, &level);
  MPI_T_cvar_get_index("smpi/coll-selector", &index);
  MPI_T_cvar_handle_alloc(index, NULL, &handle, &count);
  MPI_T_cvar_write(handle, &number);
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Finalize();
}
