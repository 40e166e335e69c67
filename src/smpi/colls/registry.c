#include "smpi/colls/registry.h"

#include "base/map.h"

#include <strings.h>

#define COLLECTIVE_ROW(name)                             \
  [COLLECTIVE_##name] = {#name,                          \
                         name##_algorithms,              \
                         SETTING_ID_##name##_algorithm,  \
                         SETTING_ID_i##name##_algorithm, \
                         SETTING_ID_##name##_segment,    \
                         SETTING_ID_##name##_radix},
const CollectiveRow collective_table[COLLECTIVE_COUNT] = {FOR_EACH_COLLECTIVE(COLLECTIVE_ROW)};

static VECTOR(const Algorithm *) added[COLLECTIVE_COUNT];

Collective collective_named(const char *name, bool *nonblocking)
{
  name += strncasecmp(name, "MPI_", 4) == 0 ? 4 : 0;
  *nonblocking = *name == 'i' || *name == 'I';
  Collective collective = 0;
  while (collective < COLLECTIVE_COUNT && strcasecmp(name + *nonblocking, collective_table[collective].name) != 0)
    collective++;
  return collective;
}

void registry_add(Collective collective, const Algorithm *algorithm) { VECTOR_PUSH(added[collective], algorithm); }

/* Open MPI mixes hyphens and underscores, so either stands for the other. */
static bool is_named(const Algorithm *algorithm, const char *name)
{
  const char *own = algorithm->name;
  for (; *own && (*own == '-' ? '_' : *own) == (*name == '-' ? '_' : *name); own++)
    name++;
  return *own == *name;
}

const Algorithm *registry_find(Collective collective, const char *name)
{
  for (const Algorithm *algorithm = collective_table[collective].algorithms; algorithm->name; algorithm++)
    if (is_named(algorithm, name))
      return algorithm;
  VECTOR_FOR_EACH (algorithm, added[collective])
    if (is_named(*algorithm, name))
      return *algorithm;
  return NULL;
}

const char *registry_need_text(unsigned needs)
{
  static const char *const texts[] = {"a power of two of ranks",
                                      "a commutative operation",
                                      "at least as many elements as ranks",
                                      "an even number of ranks",
                                      "exactly two ranks",
                                      "consecutive ranks on each host",
                                      "the same number of ranks on each host",
                                      "a call of its own"};
  return needs && needs < 1U << LENGTH(texts) ? texts[__builtin_ctz(needs)] : NULL;
}

const char *registry_lack_for(const Algorithm *algorithm, int ranks, int64_t count)
{
  unsigned unmet = (is_power_of_two(ranks) ? 0 : NEEDS_POWER_OF_TWO) | (ranks % 2 ? NEEDS_EVEN_RANKS : 0) |
                   (ranks == 2 ? 0 : NEEDS_TWO_RANKS) | (count < ranks ? NEEDS_ELEMENT_FOR_EACH_RANK : 0);
  return registry_need_text(algorithm->needs & unmet);
}

static unsigned unmet_by_nodes(Nodes nodes)
{
  return (nodes.contiguous ? 0 : NEEDS_CONTIGUOUS_NODES) | (nodes.fewest == nodes.most ? 0 : NEEDS_EQUAL_NODES);
}

const char *registry_lack(const Algorithm *algorithm, const Coll *c)
{
  const char *lack = NULL;
  if (algorithm->needs) {
    unsigned unmet = (coll_is_commutative(c) ? 0 : NEEDS_COMMUTATIVE) | (c->outer ? NEEDS_OWN_CALL : 0);
    if (algorithm->needs & (NEEDS_CONTIGUOUS_NODES | NEEDS_EQUAL_NODES))
      unmet |= unmet_by_nodes(coll_nodes(c));
    lack = registry_lack_for(algorithm, c->size, buffer_count(c->send));
    lack = lack ? lack : registry_need_text(algorithm->needs & unmet);
  }
  return lack || !algorithm->lacks ? lack : algorithm->lacks(c);
}

static const Algorithm *fallback_of(const Algorithm *algorithm, const Coll *c)
{
  return algorithm->fallback ? registry_find(c->collective, algorithm->fallback)
                             : collective_table[c->collective].algorithms;
}

static void announce(const Coll *c, const Algorithm *wanted, const char *lack, const Algorithm *fallback)
{
  static Map announced;
  if (!c->insisted_on || map_get(&announced, (uintptr_t)wanted))
    return;
  map_put(&announced, (uintptr_t)wanted, 1);
  warning("%s %s needs %s; %s runs in its place", collective_table[c->collective].name, wanted->name, lack,
          fallback->name);
}

const Algorithm *registry_applicable(const Algorithm *wanted, Coll *c)
{
  const char *lack = registry_lack(wanted, c);
  if (!lack)
    return wanted;
  const Algorithm *algorithm = wanted;
  c->segment_bytes = c->radix = c->variant = 0;
  do
    algorithm = fallback_of(algorithm, c);
  while (registry_lack(algorithm, c));
  announce(c, wanted, lack, algorithm);
  return algorithm;
}

void coll_fall_back(Coll *c, const char *need)
{
  int64_t segment_bytes = c->segment_bytes;
  const Algorithm *wanted = c->algorithm;
  announce(c, wanted, need, fallback_of(wanted, c));
  c->algorithm = registry_applicable(fallback_of(wanted, c), c);
  c->segment_bytes = segment_bytes && c->algorithm->segment_bytes ? segment_bytes : c->algorithm->segment_bytes;
  c->radix = c->algorithm->radix;
  c->variant = c->algorithm->variant;
  c->algorithm->run(c);
}

bool registry_moves_nothing(const Coll *c)
{
  switch (c->collective) {
  case COLLECTIVE_barrier:
  case COLLECTIVE_gatherv:
  case COLLECTIVE_scatterv: return false;
  default: return c->bytes == 0 && !c->send_blocks.counts.items && !c->recv_blocks.counts.items;
  }
}
