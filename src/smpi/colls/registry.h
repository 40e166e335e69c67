/* The table of algorithms. A row yields a value of the collective's setting, a line of help and an MPI_T item. */
#pragma once

#include "smpi/colls/coll.h"

enum {
  NEEDS_POWER_OF_TWO = 1,
  NEEDS_COMMUTATIVE = 2,
  NEEDS_ELEMENT_FOR_EACH_RANK = 4, /* of a reduction */
  NEEDS_EVEN_RANKS = 8,
  NEEDS_TWO_RANKS = 16,
  NEEDS_CONTIGUOUS_NODES = 32,
  NEEDS_EQUAL_NODES = 64,
  NEEDS_OWN_CALL = 128, /* it cannot be a phase of another collective */
};

struct Algorithm {
  const char *name;
  void (*run)(Coll *c);
  const char *description;
  /* Its default parameters. A setting or a rule changes those that are not 0. */
  int64_t segment_bytes;
  int radix;
  int variant; /* tells apart the rows that share a function */
  unsigned needs;
  /* A need of its own: returns NULL, or what is lacking. Every rank must find the same. */
  const char *(*lacks)(const Coll *c);
  const char *fallback; /* runs in its place where the needs are not met; the first row by default */
  const char
      *native; /* Open MPI's number for a tuned_ or libnbc_ row; the value of MPICH's variable for an mpich_ one */
};

typedef struct {
  const char *name;
  /* A row with no name ends them. The first always applies, and serves the library's own needs. */
  const Algorithm *algorithms;
  SettingId setting, nonblocking_setting, segment_setting, radix_setting;
} CollectiveRow;

extern const CollectiveRow collective_table[COLLECTIVE_COUNT];

#define DECLARE_ALGORITHMS(name) extern const Algorithm name##_algorithms[];
FOR_EACH_COLLECTIVE(DECLARE_ALGORITHMS)
#undef DECLARE_ALGORITHMS

/* Makes the algorithms the options of their settings. */
void registry_offer_algorithms(void);

/* NULL when the collective has none of that name. */
const Algorithm *registry_find(Collective collective, const char *name);

/* What the algorithm lacks for this call; NULL when it applies. */
const char *registry_lack(const Algorithm *algorithm, const Coll *c);
/* The same for a commutative call with `count` elements on one rank a host, as far as `needs` tells. */
const char *registry_lack_for(const Algorithm *algorithm, int ranks, int64_t count);

/* The algorithm itself if it applies, or else its fallback, which runs with its own parameters. */
const Algorithm *registry_applicable(const Algorithm *algorithm, Coll *c, bool announce);

/* Whether the call needs no algorithm at all. */
bool registry_moves_nothing(const Coll *c);

/* The algorithm that the current rank's settings choose for the call, whose parameters it sets; NULL when there is
 * nothing to move. */
const Algorithm *registry_select(Coll *c, bool nonblocking);
