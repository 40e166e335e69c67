#include "smpi/colls/registry.h"

#include "base/map.h"

#define COLLECTIVE_ROW(name)       \
  {#name,                          \
   name##_algorithms,              \
   SETTING_ID_##name##_algorithm,  \
   SETTING_ID_i##name##_algorithm, \
   SETTING_ID_##name##_segment,    \
   SETTING_ID_##name##_radix},
const CollectiveRow collective_table[COLLECTIVE_COUNT] = {FOR_EACH_COLLECTIVE(COLLECTIVE_ROW)};

void registry_offer_algorithms(void)
{
  for (const CollectiveRow *row = collective_table; row < collective_table + COLLECTIVE_COUNT; row++) {
    VECTOR(const char *) names = {0};
    VECTOR_PUSH(names, "default");
    for (const Algorithm *algorithm = row->algorithms; algorithm->name; algorithm++)
      VECTOR_PUSH(names, algorithm->name);
    VECTOR_PUSH(names, NULL);
    settings_offer(row->setting, names.items);
    settings_offer(row->nonblocking_setting, names.items);
  }
}

const Algorithm *registry_find(Collective collective, const char *name)
{
  for (const Algorithm *algorithm = collective_table[collective].algorithms; algorithm->name; algorithm++)
    if (algorithm->name == name || strcmp(algorithm->name, name) == 0)
      return algorithm;
  return NULL;
}

const char *registry_lack_for(const Algorithm *algorithm, int ranks, int64_t count)
{
  if (algorithm->needs & NEEDS_POWER_OF_TWO && !is_power_of_two(ranks))
    return "a power of two of ranks";
  if (algorithm->needs & NEEDS_EVEN_RANKS && ranks % 2)
    return "an even number of ranks";
  if (algorithm->needs & NEEDS_TWO_RANKS && ranks != 2)
    return "exactly two ranks";
  if (algorithm->needs & NEEDS_ELEMENT_FOR_EACH_RANK && count < ranks)
    return "at least as many elements as ranks";
  return NULL;
}

const char *registry_lack(const Algorithm *algorithm, const Coll *c)
{
  unsigned needs = algorithm->needs;
  const char *lack = needs ? registry_lack_for(algorithm, c->size, buffer_count(c->send)) : NULL;
  if (lack)
    return lack;
  if (needs & NEEDS_COMMUTATIVE && c->op && !c->op->commutative)
    return "a commutative operation";
  if (needs & NEEDS_CONTIGUOUS_NODES && !coll_nodes(c).contiguous)
    return "consecutive ranks on each host";
  if (needs & NEEDS_EQUAL_NODES && coll_nodes(c).fewest != coll_nodes(c).most)
    return "the same number of ranks on each host";
  if (needs & NEEDS_OWN_CALL && c->outer)
    return "a call of its own";
  return algorithm->lacks ? algorithm->lacks(c) : NULL;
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
