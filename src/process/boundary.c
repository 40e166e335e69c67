#include "process/boundary.h"

#include "process/compute.h"
#include "process/turns.h"

UserState user_suspend_slowly(UserState word)
{
  bool secondary = thread_is_secondary(),
       turns = threads_are_running && process_current() && process_current()->threads_may_call;
  if (secondary && !turns)
    return USER_IS_SECONDARY;
  if (secondary)
    turns_enter_visitor();
  float_word_set(FLOAT_DEFAULT | FLOAT_INEXACT);
  if (secondary)
    return word | USER_IS_VISITOR;
  if (turns)
    return word | USER_TAKES_TURNS | (turns_enter_first() ? USER_WAS_TIMED : 0);
  if (!threads_are_running)
    return word;
  compute_park_threads();
  return word | USER_HAS_THREADS;
}

void user_restore_slowly(UserState state)
{
  if (state & USER_IS_SECONDARY)
    return;
  if (state & USER_IS_VISITOR) {
    turns_leave_visitor();
  } else if (state & USER_TAKES_TURNS) {
    turns_leave_first(state & USER_WAS_TIMED);
  } else if (state & USER_HAS_THREADS) {
    threads_release();
    compute_count_threads();
  }
  float_word_set(state);
}
