/* Names for links. Those of a cluster are made from coordinates when they are asked for. */
#include "platform/topology.h"

#include <stdio.h>

enum { NODE_NAME_BYTES = HOST_NAME_BYTES + SWITCH_NAME_BYTES };

static char *node_name(const Platform *platform, const Cluster *cluster, uint32_t node, char name[NODE_NAME_BYTES])
{
  if (node < cluster->host_count)
    return platform_host_name(platform, cluster->first_host + node, name);
  char own[SWITCH_NAME_BYTES];
  topologies[cluster->topology]->name_switch(cluster, node - cluster->host_count, own);
  snprintf(name, NODE_NAME_BYTES, "%s.%s", name_text(platform, cluster->name), own);
  return name;
}

static void name_cable(const Platform *platform, const Cluster *cluster, uint32_t index, char name[LINK_NAME_BYTES])
{
  CableEnds ends = topologies[cluster->topology]->ends(cluster, index / cluster->directions);
  bool down = index % cluster->directions;
  char from[NODE_NAME_BYTES], to[NODE_NAME_BYTES], twin[16] = "";
  if (ends.twin)
    snprintf(twin, sizeof twin, "/%u", ends.twin);
  snprintf(name, LINK_NAME_BYTES, "%s%s%s%s", node_name(platform, cluster, down ? ends.to : ends.from, from),
           cluster->directions == 2 ? "->" : "--", node_name(platform, cluster, down ? ends.from : ends.to, to), twin);
}

char *platform_link_name(const Platform *platform, LinkId link, char name[LINK_NAME_BYTES])
{
  const LinkBlock *block = link_block(platform, link);
  uint32_t index = link - block->first;
  if (block->role == ROLE_NAMED) {
    const char *direction = block->traits.sharing != SHARING_SPLITDUPLEX ? "" : index ? "_DOWN" : "_UP";
    snprintf(name, LINK_NAME_BYTES, "%s%s", name_text(platform, block->owner), direction);
    return name;
  }
  const Cluster *cluster = &platform->clusters.items[block->owner];
  char node[NODE_NAME_BYTES];
  if (block->role == ROLE_CABLE)
    name_cable(platform, cluster, link - cluster->cables, name);
  else if (block->role == ROLE_BACKBONE)
    snprintf(name, LINK_NAME_BYTES, "%s.backbone", name_text(platform, cluster->name));
  else
    snprintf(name, LINK_NAME_BYTES, "%s.%s", node_name(platform, cluster, index, node),
             block->role == ROLE_LIMITER ? "limiter" : "loopback");
  return name;
}
