/* Patterns that make one thing numerous: ROUNDS of it. Their cost should grow as ROUNDS does. */
#include "pattern.h"

#define WORLD MPI_COMM_WORLD

#ifdef GLOBAL_BYTES
static volatile char globals[GLOBAL_BYTES];
#else
static volatile char globals[1];
#endif

static MPI_Request *new_requests(void) { return calloc((size_t)rounds, sizeof(MPI_Request)); }

/* Rank 1 sends to rank 0 with distinct tags, which rank 0 receives in the opposite order. */
static void start_all(MPI_Request *requests, char *data, int unequal)
{
  for (int i = 0; i < rounds; i++) {
    int length = unequal ? 8 + (int)(mix(i, 0) % (uint64_t)(bytes - 7)) : bytes;
    if (rank == 1)
      MPI_Isend(data, length, MPI_BYTE, 0, i, WORLD, &requests[i]);
    else
      MPI_Irecv(block(data, i), bytes, MPI_BYTE, 1, rounds - 1 - i, WORLD, &requests[i]);
  }
}

static void queue(int late_rank, int unequal)
{
  MPI_Request *requests = new_requests();
  char *data = blocks(rounds);
  usleep(rank == late_rank ? 1000 : 0);
  start_all(requests, data, unequal);
  MPI_Waitall(rounds, requests, MPI_STATUSES_IGNORE);
  free(requests);
  free(data);
}

static void unexpected(void) { queue(0, 0); }
static void posted(void) { queue(1, 0); }
static void flows(void) { queue(-1, 1); }

/* The messages come one at a time, in a scattered order. */
static void trickle(int waits)
{
  MPI_Request *requests = new_requests();
  char *data = blocks(rounds);
  if (rank == 0)
    start_all(requests, data, 0);
  for (int i = 0, index; i < rounds; i++) {
    if (rank == 1)
      MPI_Ssend(data, bytes, MPI_BYTE, 0, (int)((long)i * 7919 % rounds), WORLD);
    else if (waits)
      MPI_Waitany(rounds, requests, &index, MPI_STATUS_IGNORE);
  }
  for (int done = rank == 1; !done;)
    MPI_Testall(rounds, requests, &done, MPI_STATUSES_IGNORE);
  free(requests);
  free(data);
}

static void waitany(void) { trickle(1); }
static void testall(void) { trickle(0); }

static void communicators(void)
{
  MPI_Comm *comms = calloc((size_t)rounds, sizeof *comms);
  for (int i = 0; i < rounds; i++)
    MPI_Comm_dup(WORLD, &comms[i]);
  for (int i = 0; i < rounds; i++) {
    MPI_Barrier(comms[i]);
    MPI_Comm_free(&comms[i]);
  }
  free(comms);
}

static void datatype_blocks(void)
{
  int *lengths = calloc(2 * (size_t)rounds, sizeof *lengths), *places = lengths + rounds;
  for (int i = 0; i < rounds; i++) {
    lengths[i] = 1 + (int)(mix(i, 0) % 7);
    places[i] = 8 * i;
  }
  MPI_Datatype type;
  MPI_Type_indexed(rounds, lengths, places, MPI_BYTE, &type);
  MPI_Type_commit(&type);
  char *data = blocks(rounds);
  for (int r = 0; r < 10; r++)
    MPI_Bcast(data, 1, type, 0, WORLD);
  MPI_Type_free(&type);
  free(lengths);
  free(data);
}

static void switches(void)
{
  for (int r = 0; r < rounds; r++) {
    globals[mix(r, 0) % sizeof globals] = (char)rank;
    MPI_Barrier(WORLD);
    wrong += globals[mix(r, 0) % sizeof globals] != (char)rank;
  }
}

RUN_PATTERNS(PATTERN(unexpected), PATTERN(posted), PATTERN(flows), PATTERN(waitany), PATTERN(testall),
             PATTERN(communicators), PATTERN(datatype_blocks), PATTERN(switches))
