/* What the actions of a replay share. They make ordinary MPI calls, with datatypes that have sizes but no memory. */
#pragma once

#include "base/list.h"
#include "trace/replay/script.h"

#include <mpi_types.h>

/* Buffers are never touched; they only have to differ. */
#define SEND_BUFFER ((void *)((uintptr_t)1 << 60))
#define RECEIVE_BUFFER ((void *)((uintptr_t)1 << 61))
#define MOST_COUNT ((int64_t)1 << 48)

typedef struct {
  int rank;
  MPI_Comm comm; /* of the current action */
  int comm_rank, comm_size;
  int default_type;
  List pending; /* oldest first */
  int collectives;
} Player;

/* The type that the word at `index` stands for, or the default where the line is shorter. */
MPI_Datatype player_type(const Player *player, const Line *line, size_t index);

/* Returns where the request goes. `memory` is freed with it. */
MPI_Request *player_expect(Player *player, int from, int to, int tag, void *memory);

/* False when the line names no collective. */
bool play_collective(Player *player, const Line *line);
