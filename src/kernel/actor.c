#include "kernel/actor.h"

#include "base/settings.h"
#include "kernel/event.h"
#include "kernel/solver.h"

#include <stdlib.h>

/* Boost.Context's two primitives, under the symbol names that configure found. */
typedef struct {
  void *context, *data;
} Transfer;

Transfer jump_fcontext(void *context, void *data) __asm__(JUMP_FCONTEXT_SYMBOL);
void *make_fcontext(void *top, size_t bytes, void (*entry)(Transfer from)) __asm__(MAKE_FCONTEXT_SYMBOL);

typedef struct {
  Event event;
  Actor *actor;
} Alarm;

static Actor outside;
Actor *actor_current = &outside;

static Actor *first_ready, **ready_end = &first_ready;
static size_t ready_count;

static void make_ready(Actor *actor)
{
  actor->next_ready = NULL;
  *ready_end = actor;
  ready_end = &actor->next_ready;
  ready_count++;
}

/* Advances time until an actor is ready. */
static Actor *next_actor(void)
{
  while (!first_ready) {
    solver_settle();
    if (!events_fire_next())
      return &outside;
  }
  Actor *actor = first_ready;
  ready_count--;
  first_ready = actor->next_ready;
  if (first_ready) {
    const char *frames = first_ready->context;
    for (size_t offset = 0; frames && offset < 512; offset += 64)
      __builtin_prefetch(frames + offset);
    __builtin_prefetch(first_ready->next_ready);
  } else {
    ready_end = &first_ready;
  }
  return actor;
}

/* The actor that was left passes itself along, or NULL when it has ended. */
static void arrive(Transfer from)
{
  if (from.data)
    ((Actor *)from.data)->context = from.context;
}

static void enter(Transfer from)
{
  arrive(from);
  actor_current->run(actor_current);
  abort();
}

static void prepare(Actor *actor)
{
  enum { POOL_LINK_BYTES = 16 };
  actor->stack = stack_take(actor->stacks);
  size_t bytes = actor->stack.bytes - POOL_LINK_BYTES;
  actor->context = make_fcontext(actor->stack.base + bytes, bytes, enter);
}

static inline void switch_to(Actor *next, Actor *self)
{
  if (UNLIKELY(!next->context))
    prepare(next);
  actor_current = next;
  arrive(jump_fcontext(next->context, self));
}

static void run_others(void)
{
  Actor *self = actor_current, *next = next_actor();
  if (next != self)
    switch_to(next, self);
}

void actor_start(Actor *actor, void (*run)(Actor *actor), void *owner, StackPool *stacks)
{
  *actor = (Actor){.run = run, .owner = owner, .stacks = stacks};
  make_ready(actor);
}

void actor_exit(void (*dispose)(Actor *actor))
{
  StackPool *stacks = actor_current->stacks;
  Stack stack = actor_current->stack;
  if (dispose)
    dispose(actor_current);
  actor_current = &outside;
  Actor *next = next_actor();
  if (!next->context)
    prepare(next); /* before this stack is up for reuse */
  stack_give(stacks, stack);
  switch_to(next, NULL);
  abort();
}

void actor_block(void)
{
  actor_current->blocked = true;
  run_others();
}

void actor_wake(Actor *actor)
{
  if (actor->blocked)
    make_ready(actor);
  actor->blocked = false;
}

void actor_yield(void)
{
  make_ready(actor_current);
  run_others();
}

static void ring(Event *event) { actor_wake(CONTAINER_OF(event, Alarm, event)->actor); }

static void wait_for_alarm(double seconds, bool interruptible)
{
  if (!(seconds > 0))
    return;
  Alarm alarm = {.event.fire = ring, .actor = actor_current};
  event_schedule(&alarm.event, clock_now + GREATER(seconds, settings.precision));
  do
    actor_block();
  while (!interruptible && event_is_scheduled(&alarm.event));
  event_cancel(&alarm.event);
}

void actor_sleep(double seconds) { wait_for_alarm(seconds, false); }

void actor_doze(double seconds) { wait_for_alarm(seconds, true); }

size_t actors_ready(void) { return ready_count; }

void actors_run(void) { run_others(); }
