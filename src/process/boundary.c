#include "process/boundary.h"

#include "process/compute.h"

UserState user_suspend_slowly(UserState word)
{
  if (thread_is_secondary())
    return USER_IS_SECONDARY;
  float_word_set(FLOAT_DEFAULT | FLOAT_INEXACT);
  if (!threads_are_running)
    return word;
  compute_park_threads();
  return word | USER_HAS_THREADS;
}

void user_restore_slowly(UserState state)
{
  if (state & USER_IS_SECONDARY)
    return;
  if (state & USER_HAS_THREADS) {
    threads_release();
    compute_count_threads();
  }
  float_word_set(state);
}
