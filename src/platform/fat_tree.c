/* A generalized fat tree with destination-mod-k routing. Its parameters are "levels;children;parents;cables", each
 * list from the hosts upward. A node at some level is known by the subtree that it heads and by which of that
 * subtree's top switches it is. */
#include "platform/topology.h"

enum { CHILDREN, PARENTS, PARALLEL };

typedef struct {
  uint32_t first_node, first_cable; /* cables lead up from this level */
  uint32_t tops;                    /* nodes of this level in one subtree */
  uint32_t subtrees;
  uint32_t destination_subtree;
} Level;

static bool fat_tree_shape(Cluster *cluster, const char *parameters, TopologySize *size)
{
  uint32_t levels[MOST_DIMENSIONS];
  if (topology_read_list(&parameters, levels) != 1)
    return false;
  cluster->dimensions = levels[0];
  for (int list = CHILDREN; list <= PARALLEL; list++)
    if (topology_read_list(&parameters, cluster->shape[list]) != cluster->dimensions)
      return false;
  size->hosts = 1;
  for (uint32_t l = 0; l < cluster->dimensions; l++)
    size->hosts *= cluster->shape[CHILDREN][l];
  double nodes = size->nodes = size->hosts;
  for (uint32_t l = 0; l < cluster->dimensions; l++) {
    size->cables += nodes * cluster->shape[PARENTS][l] * cluster->shape[PARALLEL][l];
    nodes = nodes / cluster->shape[CHILDREN][l] * cluster->shape[PARENTS][l];
    size->nodes += nodes;
  }
  return !*parameters;
}

static void fat_tree_route(const Cluster *cluster, uint32_t from, uint32_t to, Route *route)
{
  const uint32_t *children = cluster->shape[CHILDREN], *parents = cluster->shape[PARENTS];
  const uint32_t *parallel = cluster->shape[PARALLEL];
  Level levels[MOST_DIMENSIONS + 1];
  levels[0] = (Level){.tops = 1, .subtrees = cluster->host_count, .destination_subtree = to};
  uint32_t l = 0, subtree = from, top = 0;
  do {
    const Level *level = &levels[l];
    uint32_t ports = parents[l] * parallel[l], port = to / level->tops % ports;
    uint32_t node = subtree * level->tops + top, nodes = level->subtrees * level->tops;
    route_limiter(route, cluster, level->first_node + node);
    route_cable(route, cluster, level->first_cable + node * ports + port, DIRECTION_UP);
    top += port % parents[l] * level->tops;
    subtree /= children[l];
    levels[l + 1] = (Level){level->first_node + nodes, level->first_cable + nodes * ports, level->tops * parents[l],
                            level->subtrees / children[l], level->destination_subtree / children[l]};
    l++;
  } while (subtree != levels[l].destination_subtree);
  while (l-- > 0) {
    const Level *level = &levels[l], *above = level + 1;
    uint32_t parent = above->first_node + above->destination_subtree * above->tops + top;
    uint32_t port = top / level->tops + from % parallel[l] * parents[l];
    top %= level->tops;
    uint32_t node = level->destination_subtree * level->tops + top;
    route_cable(route, cluster, level->first_cable + node * parents[l] * parallel[l] + port, DIRECTION_DOWN);
    route_limiter(route, cluster, parent);
  }
  route_limiter(route, cluster, to);
}

const Topology fat_tree_topology = {"FAT_TREE", "2;4,4;1,2;1,2", fat_tree_shape, fat_tree_route};
