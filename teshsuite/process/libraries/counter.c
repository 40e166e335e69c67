/* A library that a rank opens while it runs. */
#include <stdio.h>
#include <time.h>

int counter_add(int amount);

static int total = 100, initializations;
static __thread int calls = 1000;

__attribute__((constructor)) static void start(void)
{
  for (clock_t begun = clock(); clock() - begun < CLOCKS_PER_SEC / 100;) {
  }
  initializations++;
}

__attribute__((destructor)) static void finish(void) { printf("finalized at %d\n", total); }

int counter_add(int amount) { return (total += amount) + calls++ + 10000 * initializations; }
