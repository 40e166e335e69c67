/* Which algorithm serves a call. */
#include "smpi/colls/registry.h"

static const void *setting_of_rank(SettingId id)
{
  return (const char *)rank_current()->settings + setting_table[id].offset;
}

static int choice(SettingId id) { return *(const int *)setting_of_rank(id); }

static bool is_running(const Algorithm *algorithm, const Coll *c)
{
  while (c && c->algorithm != algorithm)
    c = c->outer;
  return c;
}

const Algorithm *registry_select(Coll *c, bool nonblocking)
{
  if (registry_moves_nothing(c))
    return NULL;
  const CollectiveRow *row = &collective_table[c->collective];
  int chosen =
      nonblocking && choice(row->nonblocking_setting) ? choice(row->nonblocking_setting) : choice(row->setting);
  const Algorithm *algorithm = &row->algorithms[chosen ? chosen - 1 : 0];
  if (algorithm->segment_bytes)
    c->segment_bytes = *(const int64_t *)setting_of_rank(row->segment_setting);
  if (algorithm->radix)
    c->radix = (int)*(const unsigned *)setting_of_rank(row->radix_setting);
  algorithm = registry_applicable(algorithm, c, chosen && !c->outer);
  /* An algorithm that is made of other collectives must not end up calling itself. */
  return is_running(algorithm, c->outer) ? row->algorithms : algorithm;
}
