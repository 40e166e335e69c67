/* MPI_Pcontrol is there for profiling libraries to replace. It is not in the table, since it is variadic. */
#include <mpi_types.h>

int PMPI_Pcontrol(const int level, ...)
{
  (void)level;
  return MPI_SUCCESS;
}

int MPI_Pcontrol(const int level, ...) __attribute__((weak, alias("PMPI_Pcontrol")));
