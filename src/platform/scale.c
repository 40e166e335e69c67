#include "platform/scale.h"

#include "platform/names.h"

#include <fnmatch.h>

static bool matches(const char *pattern, const char *name) { return fnmatch(pattern, name, 0) == 0; }

static bool zone_matches(const Platform *platform, const char *pattern, ZoneId zone)
{
  for (; zone; zone = platform->zones.items[zone].parent)
    if (matches(pattern, name_text(platform, platform->zones.items[zone].name)))
      return true;
  return false;
}

/* A link answers to its own name, to that of its zones and, as a cable, to those of its ends. */
static bool link_matches(const Platform *platform, const char *pattern, LinkId link)
{
  const LinkBlock *block = link_block(platform, link);
  char name[LINK_NAME_BYTES];
  if (zone_matches(platform, pattern, block->zone) || matches(pattern, platform_link_name(platform, link, name)))
    return true;
  if (block->role != ROLE_CABLE)
    return block->role == ROLE_NAMED && matches(pattern, name_text(platform, block->owner));
  const Cluster *cluster = &platform->clusters.items[block->owner];
  CableEnds ends = link_ends(cluster, link);
  return matches(pattern, node_name(platform, cluster, ends.from, name)) ||
         matches(pattern, node_name(platform, cluster, ends.to, name));
}

bool scale_matches(const Platform *platform, const Scale *scale, uint32_t part)
{
  const char *pattern = name_text(platform, scale->pattern);
  char name[HOST_NAME_BYTES];
  if (!*pattern)
    return true;
  if (scale->kind != SCALE_SPEED)
    return link_matches(platform, pattern, part);
  return zone_matches(platform, pattern, host_block(platform, part)->zone) ||
         matches(pattern, platform_host_name(platform, part, name));
}

double scale_factor(const Platform *platform, ScaleKind kind, uint32_t part)
{
  double factor = 1;
  VECTOR_FOR_EACH (scale, platform->scales)
    if (scale->kind == kind && scale_matches(platform, scale, part))
      factor *= scale->factor;
  return factor;
}
