/* Every stack has a guard below it, whichever thread has prepared it. */
#include "kernel/stack.h"
#include "unit.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { BATCH = 200 };

static int ends[2];

static bool is_readable(const char *address) { return syscall(SYS_write, ends[1], address, 1) == 1; }

static void take_two_batches(StackPool *pool)
{
  for (int i = 0; i < 2 * BATCH; i++) {
    Stack stack = stack_take(pool);
    assert_false(is_readable(stack.base - 1));
    assert_true(is_readable(stack.base) && is_readable(stack.base + stack.bytes - 1));
  }
}

TEST(prepared_before)
{
  StackPool pool = {.stack_bytes = 64 << 10, .batch = BATCH};
  stacks_reserve(&pool);
  stacks_prepare(&pool);
  take_two_batches(&pool);
}

TEST(prepared_meanwhile)
{
  StackPool pool = {.stack_bytes = 64 << 10, .batch = BATCH};
  pthread_t thread;
  stacks_reserve(&pool);
  assert_int_equal(pthread_create(&thread, NULL, stacks_prepare, &pool), 0);
  take_two_batches(&pool);
  pthread_join(thread, NULL);
}

int main(void)
{
  const struct CMUnitTest tests[] = {cmocka_unit_test(prepared_before), cmocka_unit_test(prepared_meanwhile)};
  return pipe(ends) || cmocka_run_group_tests(tests, NULL, NULL);
}
