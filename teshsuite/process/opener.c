/* Each rank has the variables of a library that it opens to itself, whoever opened it first. */
#include "expect.h"

#include <dlfcn.h>

int main(int argc, char **argv)
{
  MPI_Init(&argc, &argv);
  int rank = world_rank(), (*add)(int) = NULL;
  EXPECT(!dlopen("libabsent.so", RTLD_NOW) && dlerror());
  for (int turn = world_size() - 1; turn > 0; turn--) {
    if (turn == rank) {
      void *library = dlopen(argv[1], RTLD_NOW);
      EXPECT(library && library == dlopen(argv[1], RTLD_NOW));
      *(void **)&add = dlsym(library, "counter_add");
      EXPECT(add(rank) == 11100 + rank);
    }
    MPI_Barrier(MPI_COMM_WORLD);
  }
  EXPECT(rank == 0 || (add && add(rank) == 11101 + 2 * rank));
  return MPI_Finalize();
}
