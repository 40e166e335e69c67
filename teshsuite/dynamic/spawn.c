/* Starts three more ranks from two commands; the first, with the command that it is given. */
#include "expect.h"

#include <string.h>
#include <unistd.h>

enum { LINE_BYTES = 256 };

static int starts;

static void describe(char *line, const char *argument)
{
  char host[MPI_MAX_PROCESSOR_NAME];
  int length, flag, *application;
  MPI_Get_processor_name(host, &length);
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, (void *)&application, &flag);
  EXPECT(getcwd(line, LINE_BYTES) && (strcmp(line, "/") == 0) == (*application == 1));
  snprintf(line, LINE_BYTES, "%d of %d on %s: command %d, %s, start %d", world_rank(), world_size(), host, *application,
           argument, starts);
}

int main(int argc, char **argv)
{
  MPI_Comm other;
  char lines[3][LINE_BYTES];
  starts++;
  MPI_Init(&argc, &argv);
  MPI_Comm_get_parent(&other);
  if (other != MPI_COMM_NULL) {
    describe(lines[0], argv[1]);
    MPI_Gather(lines, LINE_BYTES, MPI_CHAR, NULL, 0, MPI_CHAR, 0, other);
  } else {
    MPI_Info placed;
    int errors[3] = {-1, -1, -1};
    MPI_Info_create(&placed);
    MPI_Info_set(placed, "host", "n9");
    MPI_Info_set(placed, "wdir", "/");
    MPI_Comm_spawn_multiple(2, (char *[]){argv[1], argv[0]},
                            (char **[]){(char *[]){"red", NULL}, (char *[]){"blue", NULL}}, (int[]){2, 1},
                            (MPI_Info[]){MPI_INFO_NULL, placed}, 1, MPI_COMM_WORLD, &other, errors);
    EXPECT(errors[0] == MPI_SUCCESS && errors[2] == MPI_SUCCESS);
    MPI_Gather(NULL, 0, MPI_CHAR, lines, LINE_BYTES, MPI_CHAR, world_rank() ? MPI_PROC_NULL : MPI_ROOT, other);
    for (int i = 0; world_rank() == 0 && i < 3; i++)
      puts(lines[i]);
  }
  MPI_Comm_disconnect(&other);
  MPI_Comm_get_parent(&other);
  EXPECT(other == MPI_COMM_NULL);
  return MPI_Finalize();
}
