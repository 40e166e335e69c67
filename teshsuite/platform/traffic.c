/* traffic STEP...: each step is a message FROM:TO:BYTES[:MICROSECONDS], all of which run at once, each posted by both
 * sides at its time. Prints when each was received. Plain MPI, so that another simulator can run it too. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
  int from, to, bytes, microseconds;
} Step;

static Step read_step(char *text)
{
  int fields[4] = {0};
  for (int i = 0; i < 4 && *text; i++) {
    fields[i] = (int)strtol(text, &text, 10);
    text += *text == ':';
  }
  return (Step){fields[0], fields[1], fields[2], fields[3]};
}

/* A rank takes part in one step, so that no step waits for another. */
int main(int argc, char **argv)
{
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int i = 1; i < argc; i++) {
    Step step = read_step(argv[i]);
    if (rank != step.from && rank != step.to)
      continue;
    char *payload = calloc((size_t)step.bytes + 1, 1);
    if (step.microseconds)
      usleep((useconds_t)step.microseconds);
    if (rank == step.from) {
      MPI_Send(payload, step.bytes, MPI_BYTE, step.to, i, MPI_COMM_WORLD);
    } else {
      MPI_Recv(payload, step.bytes, MPI_BYTE, step.from, i, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      printf("%s %.6e\n", argv[i], MPI_Wtime());
    }
    free(payload);
  }
  MPI_Finalize();
  return 0;
}
