/* Initialization, finalization and abort. */
#include "smpi/calls/environment.h"
#include "smpi/colls/internal.h"
#include "smpi/core/call.h"
#include "smpi/core/milestone.h"
#include "smpi/environment/notes.h"

#include <math.h>

int mpi_init_thread(int *argc, char ***argv, int required, int *provided)
{
  (void)argc;
  (void)argv;
  Rank *rank = rank_current();
  if (rank == &rank_before_start)
    fatal("a library called MPI_Init while it was being loaded, before any rank had started");
  if (rank->stage != STAGE_FRESH)
    return FAIL(MPI_ERR_OTHER, "MPI has been initialized before");
  rank->stage = STAGE_INITIALIZED;
  *provided = rank->thread_level = LESSER(required, MPI_THREAD_FUNNELED);
  actor_sleep(settings.init_delay);
  call_current()->timing = settings.simulate_computation;
  return MPI_SUCCESS;
}

int mpi_init(int *argc, char ***argv) { return mpi_init_thread(argc, argv, MPI_THREAD_SINGLE, &(int){0}); }

int mpi_finalize(void)
{
  Rank *rank = rank_current();
  TRY(notes_forget(MPI_COMM_SELF));
  TRY(notes_forget(MPI_COMM_WORLD));
  if (settings.finalization_barrier)
    internal_barrier(rank->world);
  while (rank->orphans)
    rank_await_news(rank, INFINITY);
  /* A receive that is still posted must not be filled once the rank's memory is gone. */
  while (rank->posted.length)
    match_remove(&rank->posted, CONTAINER_OF(rank->posted.entries.first, MatchEntry, order));
  milestone_reach(MILESTONE_FINALIZE);
  rank->stage = STAGE_FINALIZED;
  call_current()->timing = false;
  return MPI_SUCCESS;
}

int mpi_initialized(int *flag)
{
  *flag = rank_current()->stage != STAGE_FRESH;
  return MPI_SUCCESS;
}

int mpi_finalized(int *flag)
{
  *flag = rank_current()->stage == STAGE_FINALIZED;
  return MPI_SUCCESS;
}

int mpi_query_thread(int *provided)
{
  *provided = rank_current()->thread_level;
  return MPI_SUCCESS;
}

int mpi_is_thread_main(int *flag)
{
  *flag = actor_current == &process_current()->actor;
  return MPI_SUCCESS;
}

int mpi_abort(MPI_Comm comm, int errorcode)
{
  (void)comm; /* every rank ends, as the standard allows */
  inform("rank %d called MPI_Abort with code %d", process_current()->id, errorcode);
  terminate(errorcode % 256 == 0 && errorcode != 0 ? 1 : errorcode);
}
