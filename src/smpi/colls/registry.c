#include "smpi/colls/registry.h"

#include "base/map.h"

#define COLLECTIVE_ROW(name) {#name, name##_algorithms, SETTING_ID_##name##_algorithm, SETTING_ID_i##name##_algorithm},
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

static int choice(SettingId id)
{
  return *(const int *)(const void *)((const char *)rank_current()->settings + setting_table[id].offset);
}

/* NULL when the algorithm applies. */
static const char *unmet_need(const Algorithm *algorithm, const Coll *c)
{
  if (algorithm->needs & NEEDS_POWER_OF_TWO && !is_power_of_two(c->size))
    return "a power of two of ranks";
  if (algorithm->needs & NEEDS_COMMUTATIVE && !c->op->commutative)
    return "a commutative operation";
  if (algorithm->needs & NEEDS_ELEMENT_FOR_EACH_RANK && buffer_count(c->send) < c->size)
    return "at least as many elements as ranks";
  return NULL;
}

static const Algorithm *fall_back(const CollectiveRow *row, const Algorithm *algorithm, const char *need)
{
  static Map announced;
  if (need && !map_get(&announced, (uintptr_t)algorithm)) {
    map_put(&announced, (uintptr_t)algorithm, 1);
    warning("%s %s needs %s; %s runs in its place", row->name, algorithm->name, need, algorithm->fallback);
  }
  const Algorithm *fallback = row->algorithms;
  while (strcmp(fallback->name, algorithm->fallback) != 0)
    fallback++;
  return fallback;
}

static bool moves_nothing(const Coll *c)
{
  switch (c->collective) {
  case COLLECTIVE_barrier:
  case COLLECTIVE_gatherv:
  case COLLECTIVE_scatterv: return false;
  default: return c->bytes == 0 && !c->send_blocks.counts.items && !c->recv_blocks.counts.items;
  }
}

const Algorithm *registry_select(const Coll *c, bool nonblocking)
{
  if (moves_nothing(c))
    return NULL;
  const CollectiveRow *row = &collective_table[c->collective];
  int chosen =
      nonblocking && choice(row->nonblocking_setting) ? choice(row->nonblocking_setting) : choice(row->setting);
  const Algorithm *algorithm = &row->algorithms[chosen ? chosen - 1 : 0];
  for (const char *need; (need = unmet_need(algorithm, c));)
    algorithm = fall_back(row, algorithm, chosen ? need : NULL);
  return algorithm;
}
