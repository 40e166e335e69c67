#include "smpi/core/call.h"

Rank rank_before_start = {.settings = &settings};

Rank *call_admit(const CallInfo *info)
{
  Rank *rank = rank_current();
  if (rank)
    fatal("rank %d called %s %s", rank->process.id, info->name,
          rank->stage == STAGE_FRESH ? "before MPI_Init" : "after MPI_Finalize");
  if (!info->anytime)
    fatal("a library called %s while it was being loaded, before any rank had started", info->name);
  actor_current->owner = &rank_before_start;
  return &rank_before_start;
}
