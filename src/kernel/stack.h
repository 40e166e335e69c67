/* Stacks for actors. A process may have only some 65,000 mappings, so many stacks share one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  char *base; /* its lowest usable byte; a guard lies below */
  size_t bytes;
} Stack;

/* Hands out stacks of one size, and reuses those that come back. Set `stack_bytes` and `batch`, and zero the rest. */
typedef struct {
  size_t stack_bytes;
  size_t batch; /* stacks in each mapping */
  char *unused;
  size_t unused_count;
  char *returned;
  /* stacks_prepare() works down from `prepared_end`. It has got to `prepared`, and stops at `preparable`. */
  _Atomic(char *) preparable, prepared;
  char *prepared_end;
} StackPool;

/* The first maps a batch of stacks. The second may then run on another thread, and takes the system calls and page
 * faults that their first use needs. */
void stacks_reserve(StackPool *pool);
void *stacks_prepare(void *pool);

Stack stack_take(StackPool *pool);
/* The stack may still be running: nothing of it is touched but its topmost word, which actors leave free. */
void stack_give(StackPool *pool, Stack stack);

/* Whether `address` lies in the guard below the stack. */
bool stack_guards(Stack stack, const void *address);
