/* A share that an actor waits for: of a processor, a disk or a memory bus. */
#pragma once

#include "kernel/actor.h"
#include "kernel/solver.h"

typedef struct {
  Share share;
  Actor *actor; /* NULL once it is done */
} Effort;

static inline void effort_done(Share *share)
{
  Effort *effort = CONTAINER_OF(share, Effort, share);
  actor_wake(effort->actor);
  effort->actor = NULL;
}

static inline void effort_await(const Effort *effort)
{
  while (effort->actor)
    actor_block();
}

/* The current actor does `work`, at a rate of `ceiling` at most. */
static inline void effort_make(double work, double ceiling, Use *uses, uint32_t use_count)
{
  Effort effort = {{.ceiling = ceiling, .work = work, .uses = uses, .use_count = use_count, .done = effort_done},
                   actor_current};
  share_start(&effort.share);
  effort_await(&effort);
}
