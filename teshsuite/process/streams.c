/* Standard streams and the ways to end: the first argument names what each rank does. */
#include "expect.h"

#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

static int rank;

static void take_turn(void)
{
  MPI_Barrier(MPI_COMM_WORLD);
  usleep(1000 * (unsigned)(rank + 1));
}

static void write_pieces(void)
{
  printf("rank %d", rank);
  fflush(stdout);
  fprintf(stderr, "complaint of");
  take_turn();
  EXPECT(write(STDOUT_FILENO, " has", 4) == 4);
  take_turn();
  wprintf(L" one %ls\n", L"line");
  fflush(stdout);
  fprintf(stderr, " %d\n", rank);
  take_turn();
  printf("unfinished %d", rank);
}

static void read_input(void)
{
  if (rank == 2)
    EXPECT(freopen("input", "r", stdin));
  for (int i = 0; i < 2; i++) {
    char word[16] = "nothing";
    take_turn();
    int count = scanf("%15s", word);
    printf("%d read %s (%d)\n", rank, word, count);
  }
}

static void redirect(void)
{
  static char buffer[BUFSIZ];
  int saved = dup(STDOUT_FILENO);
  setbuf(stdout, buffer);
  if (rank == 0)
    EXPECT(freopen("out0", "w", stdout));
  if (rank == 1)
    EXPECT(close(STDOUT_FILENO) == 0 && creat("out1", 0666) == STDOUT_FILENO);
  take_turn();
  printf("first of %d\n", rank);
  take_turn();
  fflush(stdout);
  EXPECT(system("echo child") == 0);
  if (rank == 1)
    dup2(saved, STDOUT_FILENO);
  take_turn();
  printf("last of %d\n", rank);
  fclose(stdout);
}

static void say_exit(void) { printf("%d ran its exit handler\n", rank); }

static void say_quick_exit(void) { printf("%d ran its quick handler\n", rank); }

static void say_status(int status, void *word) { printf("%d %s %d\n", rank, (char *)word, status); }

static void end_in_own_way(void)
{
  atexit(say_exit);
  at_quick_exit(say_quick_exit);
  on_exit(say_status, "leaves with");
  take_turn();
  MPI_Finalize();
  if (rank == 0)
    _exit(0);
  if (rank == 1)
    quick_exit(0);
  if (rank < 4)
    errx(rank == 2 ? 0 : 7, "enough");
  exit(0);
}

int main(int argc, char **argv)
{
  MPI_Init(&argc, &argv);
  rank = world_rank();
  if (strcmp(argv[1], "pieces") == 0)
    write_pieces();
  if (strcmp(argv[1], "input") == 0)
    read_input();
  if (strcmp(argv[1], "redirect") == 0)
    redirect();
  if (strcmp(argv[1], "end") == 0)
    end_in_own_way();
  if (strcmp(argv[1], "exec") == 0)
    execlp("true", "true", NULL);
  if (strcmp(argv[1], "loop") == 0) {
    take_turn();
    for (volatile int forever = rank == 0; forever;) {
    }
    MPI_Abort(MPI_COMM_WORLD, 5);
  }
  if (strcmp(argv[1], "abort") == 0) {
    printf("last words of %d", rank);
    take_turn();
    MPI_Abort(MPI_COMM_WORLD, 4);
  }
  return MPI_Finalize();
}
