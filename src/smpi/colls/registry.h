/* The table of algorithms. A row yields a value of the collective's setting, a line of help and an MPI_T item. */
#pragma once

#include "smpi/colls/coll.h"

enum { NEEDS_POWER_OF_TWO = 1, NEEDS_COMMUTATIVE = 2, NEEDS_ELEMENT_FOR_EACH_RANK = 4 };

typedef struct Algorithm {
  const char *name;
  void (*run)(Coll *c);
  const char *description;
  int64_t segment_bytes;
  unsigned needs;
  const char *fallback; /* runs in its place where the needs are not met */
} Algorithm;

typedef struct {
  const char *name;
  const Algorithm *algorithms; /* a row with no name ends them; the first is the default */
  SettingId setting, nonblocking_setting;
} CollectiveRow;

extern const CollectiveRow collective_table[COLLECTIVE_COUNT];

#define DECLARE_ALGORITHMS(name) extern const Algorithm name##_algorithms[];
FOR_EACH_COLLECTIVE(DECLARE_ALGORITHMS)
#undef DECLARE_ALGORITHMS

/* Makes the algorithms the options of their settings. */
void registry_offer_algorithms(void);

/* The algorithm that the current rank's settings choose for the call; NULL when there is nothing to move. */
const Algorithm *registry_select(const Coll *c, bool nonblocking);
