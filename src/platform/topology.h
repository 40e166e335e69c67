/* The shapes that a cluster can have. A topology numbers its nodes (hosts first, then switches) and its cables. */
#pragma once

#include "platform/tables.h"

typedef struct {
  double hosts, nodes, cables; /* reals, so that absurd parameters cannot overflow */
} TopologySize;

typedef struct {
  const char *name;
  const char *example; /* of its parameters */
  /* Reads the parameters into the cluster's shape. False when they are malformed. */
  bool (*shape)(Cluster *cluster, const char *parameters, TopologySize *size);
  /* Appends the links between two of the cluster's hosts, which count from 0. */
  void (*route)(const Cluster *cluster, uint32_t from, uint32_t to, Route *route);
} Topology;

extern const Topology flat_topology, torus_topology, fat_tree_topology;
extern const Topology *const topologies[TOPOLOGY_COUNT];

/* Reads positive numbers with commas between them, up to the end or past a semicolon. Returns how many; 0 if bad. */
uint32_t topology_read_list(const char **text, uint32_t list[MOST_DIMENSIONS]);

typedef enum { DIRECTION_UP, DIRECTION_DOWN, DIRECTION_NONE } Direction;

static inline void route_cable(Route *route, const Cluster *cluster, uint32_t cable, Direction direction)
{
  VECTOR_PUSH(route->links, cluster->cables + cable * cluster->directions + (direction & (cluster->directions - 1)));
}

static inline void route_limiter(Route *route, const Cluster *cluster, uint32_t node)
{
  if (cluster->limiters != NO_LINK)
    VECTOR_PUSH(route->links, cluster->limiters + node);
}
