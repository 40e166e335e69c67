/* The main() of a test program with several cases: it runs those named on its command line, or else all. */
#pragma once

#include "expect.h"

#include <string.h>

typedef struct {
  const char *name;
  void (*run)(void);
} Case;

#define CASE(function)  \
  {                     \
#function, function \
  }

static inline int run_cases(const Case *cases, size_t count, int argc, char **argv)
{
  MPI_Init(&argc, &argv);
  int ran = 0;
  for (size_t i = 0; i < count; i++) {
    int chosen = argc == 1;
    for (int a = 1; a < argc; a++)
      chosen |= strcmp(argv[a], cases[i].name) == 0;
    if (chosen) {
      cases[i].run();
      MPI_Barrier(MPI_COMM_WORLD);
      ran++;
    }
  }
  EXPECT(ran == (argc == 1 ? (int)count : argc - 1));
  if (world_rank() == 0)
    printf("%d cases passed\n", ran);
  return MPI_Finalize();
}

#define RUN_CASES(...)                                                 \
  int main(int argc, char **argv)                                      \
  {                                                                    \
    const Case cases[] = {__VA_ARGS__};                                \
    return run_cases(cases, sizeof cases / sizeof *cases, argc, argv); \
  }
