/* How a platform is stored; private to this folder.
 *
 * Hosts and links that are alike form one block, and a cluster's routes are computed from coordinates, so size does
 * not depend on the number of hosts. The tables hold no pointers: smpirun hands them to the runtime as they are. */
#pragma once

#include "base/map.h"
#include "platform/platform.h"

typedef uint32_t Name; /* an offset into Platform.names */

#define NO_CLUSTER UINT32_MAX
#define UNNUMBERED UINT32_MAX
enum { MOST_DIMENSIONS = 16 };

/* Hosts named prefix + number + suffix, or one named by the prefix alone. */
typedef struct {
  HostId first;
  uint32_t count, first_number;
  Name prefix, suffix;
  HostTraits traits;
  DiskTraits disk; /* all zeros for none */
  uint32_t cluster;
} HostBlock;

typedef enum { ROLE_NAMED, ROLE_CABLE, ROLE_LIMITER, ROLE_LOOPBACK, ROLE_BACKBONE } LinkRole;

typedef struct {
  LinkId first;
  LinkRole role;
  uint32_t owner; /* a Name, a cluster or a first host, by its role */
  LinkTraits traits;
} LinkBlock;

typedef struct {
  HostId first;
  uint32_t count;
  Name key, value;
} Property;

typedef enum { TOPOLOGY_FLAT, TOPOLOGY_TORUS, TOPOLOGY_FAT_TREE, TOPOLOGY_DRAGONFLY, TOPOLOGY_COUNT } TopologyKind;

typedef struct {
  TopologyKind topology;
  Name name;
  bool hashed; /* ECMP */
  uint32_t seed;
  HostId first_host;
  uint32_t host_count;
  LinkId cables, limiters, loopbacks, backbone; /* the first of each kind, or NO_LINK */
  uint32_t directions;                          /* links in a cable: 2 when split-duplex */
  uint32_t dimensions;
  uint32_t shape[3][MOST_DIMENSIONS]; /* the topology's parameters */
} Cluster;

typedef struct {
  uint32_t first, count; /* in Platform.listed_links */
} ListedRoute;

struct Platform {
  uint32_t host_count, link_count;
  LinkId implicit_loopback;
  VECTOR(char) names;
  VECTOR(HostBlock) hosts;
  VECTOR(LinkBlock) links;
  VECTOR(Property) properties;
  VECTOR(Cluster) clusters;
  VECTOR(ListedRoute) listed_routes;
  VECTOR(LinkId) listed_links;
  Map route_by_pair; /* host_pair() to 1 + index of the listed route */
  Map host_by_name;  /* hash_text() to 1 + host, outside clusters */
};

#define FOR_EACH_PLATFORM_TABLE(X) \
  X(names)                         \
  X(hosts)                         \
  X(links)                         \
  X(properties)                    \
  X(clusters)                      \
  X(listed_routes)                 \
  X(listed_links)                  \
  X(route_by_pair.slots)           \
  X(host_by_name.slots)

static inline uint64_t host_pair(HostId from, HostId to) { return (uint64_t)from << 32 | to; }
static inline const char *name_text(const Platform *platform, Name name) { return platform->names.items + name; }

const LinkBlock *link_block(const Platform *platform, LinkId link);
