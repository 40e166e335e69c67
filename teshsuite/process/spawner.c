/* Spawns the programs that it is given. With -DCHILD it is such a program, with variables and an end of its own. */
#include "expect.h"

#include <stdlib.h>
#include <string.h>

#ifdef CHILD
#define ROLE "child"
#else
#define ROLE "parent"
#endif

#ifdef THREAD_LOCAL
static _Thread_local int value;
#else
static int value;
#endif

__attribute__((constructor)) static void begin(void) { value += 10; }

__attribute__((destructor)) static void end(void) { fprintf(stdout, ROLE " ends with %d\n", value); }

int main(int argc, char **argv)
{
  MPI_Comm others;
  MPI_Init(&argc, &argv);
  value += world_rank();
#ifdef CHILD
  EXPECT(argc == 2 && strcmp(argv[1], "word") == 0);
  MPI_Comm_get_parent(&others);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Reduce(&value, NULL, 1, MPI_INT, MPI_SUM, 0, others);
#else
  for (int i = 1, sum; i < argc; i++, value += sum) {
    MPI_Comm_spawn(argv[i], (char *[]){"word", NULL}, 2, MPI_INFO_NULL, 0, MPI_COMM_SELF, &others, MPI_ERRCODES_IGNORE);
    MPI_Reduce(NULL, &sum, 1, MPI_INT, MPI_SUM, MPI_ROOT, others);
  }
#endif
  return MPI_Finalize();
}
