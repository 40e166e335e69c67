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

const Algorithm *registry_applicable(const Algorithm *algorithm, Coll *c, bool announce)
{
  static Map announced;
  const CollectiveRow *row = &collective_table[c->collective];
  const Algorithm *wanted = algorithm;
  const char *first_lack = registry_lack(algorithm, c);
  for (const char *lack = first_lack; lack; lack = registry_lack(algorithm, c)) {
    algorithm = algorithm->fallback ? registry_find(c->collective, algorithm->fallback) : row->algorithms;
    c->segment_bytes = c->radix = c->variant = 0;
  }
  if (first_lack && announce && !map_get(&announced, (uintptr_t)wanted)) {
    map_put(&announced, (uintptr_t)wanted, 1);
    warning("%s %s needs %s; %s runs in its place", row->name, wanted->name, first_lack, algorithm->name);
  }
  return algorithm;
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
