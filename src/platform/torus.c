/* A torus. In each dimension a host owns the cable to its successor; the first dimension varies fastest. */
#include "platform/topology.h"

static bool torus_shape(Cluster *cluster, const char *parameters, TopologySize *size)
{
  cluster->dimensions = topology_read_list(&parameters, cluster->shape[0]);
  size->hosts = 1;
  for (uint32_t d = 0; d < cluster->dimensions; d++)
    size->hosts *= cluster->shape[0][d];
  size->nodes = size->hosts;
  size->tiers[0].cables = size->hosts * cluster->dimensions;
  return cluster->dimensions > 0 && !*parameters;
}

/* The shorter way round. A tie goes forward, except from the middle to 0, as in SimGrid. */
static bool goes_forward(uint32_t at, uint32_t goal, uint32_t length)
{
  uint32_t ahead = goal > at ? goal - at : goal + length - at;
  return 2 * ahead < length || (2 * ahead == length && goal != 0);
}

static void torus_route(const Cluster *cluster, uint32_t from, uint32_t to, Route *route)
{
  uint32_t node = from;
  for (uint32_t d = 0, stride = 1; node != to; stride *= cluster->shape[0][d++]) {
    uint32_t length = cluster->shape[0][d], at = node / stride % length, goal = to / stride % length;
    bool forward = goes_forward(at, goal, length);
    while (at != goal) {
      uint32_t step = forward ? (at + 1 == length ? 0 : at + 1) : (at ? at : length) - 1;
      uint32_t next = node + (step - at) * stride;
      route_limiter(route, cluster, node);
      route_cable(route, cluster, (forward ? node : next) * cluster->dimensions + d,
                  forward ? DIRECTION_UP : DIRECTION_DOWN);
      node = next;
      at = step;
    }
  }
  route_limiter(route, cluster, to);
}

static CableEnds torus_ends(const Cluster *cluster, uint32_t cable)
{
  uint32_t node = cable / cluster->dimensions, dimension = cable % cluster->dimensions, stride = 1;
  for (uint32_t d = 0; d < dimension; d++)
    stride *= cluster->shape[0][d];
  uint32_t length = cluster->shape[0][dimension], at = node / stride % length;
  bool wraps = at + 1 == length;
  return (CableEnds){node, wraps ? node - at * stride : node + stride, wraps && length == 2};
}

/* The narrowest cut crosses the longest dimension twice; it halves the hosts only if that length is even. */
static TopologyFigures torus_measure(const Cluster *cluster)
{
  uint32_t diameter = 0, longest = 1;
  for (uint32_t d = 0; d < cluster->dimensions; d++) {
    diameter += cluster->shape[0][d] / 2;
    longest = GREATER(longest, cluster->shape[0][d]);
  }
  return (TopologyFigures){diameter, longest % 2 ? 0 : 2.0 * cluster->host_count / longest};
}

const Topology torus_topology = {"TORUS", "4,4,2", torus_shape, torus_route, torus_ends, NULL, torus_measure};
