#include "platform/platform.h"

#include "base/diag.h"
#include "base/hash.h"
#include "base/text.h"
#include "platform/topology.h"

#include <stdio.h>
#include <string.h>

/* The last block that starts at or before `id`. Both kinds of block begin with their first id. */
static inline const void *block_of(const void *blocks, size_t count, size_t block_bytes, uint32_t id)
{
  const char *block = blocks;
  while (count > 1) {
    size_t half = count / 2;
    if (*(const uint32_t *)(const void *)(block + half * block_bytes) <= id)
      block += half * block_bytes;
    count -= half;
  }
  return block;
}

static const HostBlock *host_block(const Platform *platform, HostId host)
{
  return block_of(platform->hosts.items, platform->hosts.count, sizeof(HostBlock), host);
}

uint32_t platform_host_count(const Platform *platform) { return platform->host_count; }

uint32_t platform_link_count(const Platform *platform) { return platform->link_count; }

HostTraits platform_host(const Platform *platform, HostId host) { return host_block(platform, host)->traits; }

bool platform_host_disk(const Platform *platform, HostId host, DiskTraits *disk)
{
  *disk = host_block(platform, host)->disk;
  return disk->read_bandwidth > 0;
}

const LinkBlock *link_block(const Platform *platform, LinkId link)
{
  return block_of(platform->links.items, platform->links.count, sizeof(LinkBlock), link);
}

LinkTraits platform_link(const Platform *platform, LinkId link) { return link_block(platform, link)->traits; }

double platform_top_speed(const Platform *platform)
{
  double top = 0;
  VECTOR_FOR_EACH (block, platform->hosts)
    top = GREATER(top, block->traits.speed);
  return top;
}

char *platform_host_name(const Platform *platform, HostId host, char name[HOST_NAME_BYTES])
{
  const HostBlock *block = host_block(platform, host);
  if (block->first_number == UNNUMBERED)
    snprintf(name, HOST_NAME_BYTES, "%s", name_text(platform, block->prefix));
  else
    snprintf(name, HOST_NAME_BYTES, "%s%u%s", name_text(platform, block->prefix),
             block->first_number + host - block->first, name_text(platform, block->suffix));
  return name;
}

static HostId find_numbered_host(const Platform *platform, const HostBlock *block, const char *name)
{
  const char *digits = text_after(name, name_text(platform, block->prefix));
  if (!digits)
    return NO_HOST;
  uint64_t number = 0;
  for (const char *end = digits; *end >= '0' && *end <= '9' && number <= UINT32_MAX && (end == digits || number);) {
    number = 10 * number + (uint64_t)(*end++ - '0');
    if (number - block->first_number < block->count && strcmp(end, name_text(platform, block->suffix)) == 0)
      return block->first + (HostId)(number - block->first_number);
  }
  return NO_HOST;
}

HostId platform_find_host(const Platform *platform, const char *name)
{
  HostId host = (HostId)map_get(&platform->host_by_name, hash_text(name)) - 1;
  VECTOR_FOR_EACH (cluster, platform->clusters) {
    const HostBlock *block = host_block(platform, cluster->first_host);
    const HostBlock *last = host_block(platform, cluster->first_host + cluster->host_count - 1);
    for (; host == NO_HOST && block <= last; block++)
      host = find_numbered_host(platform, block, name);
  }
  return host;
}

const char *platform_host_property(const Platform *platform, HostId host, const char *key)
{
  VECTOR_FOR_EACH (property, platform->properties)
    if (host - property->first < property->count && strcmp(name_text(platform, property->key), key) == 0)
      return name_text(platform, property->value);
  return NULL;
}

bool platform_any_host_has(const Platform *platform, const char *key)
{
  VECTOR_FOR_EACH (property, platform->properties)
    if (strcmp(name_text(platform, property->key), key) == 0)
      return true;
  return false;
}

static void follow_listed_route(const Platform *platform, HostId from, HostId to, Route *route)
{
  uint64_t found = map_get(&platform->route_by_pair, host_pair(from, to));
  if (!found)
    return;
  ListedRoute listed = platform->listed_routes.items[found - 1];
  for (uint32_t i = 0; i < listed.count; i++)
    VECTOR_PUSH(route->links, platform->listed_links.items[listed.first + i]);
}

static COLD _Noreturn void refuse_route(const Platform *platform, HostId from, HostId to)
{
  char names[2][HOST_NAME_BYTES];
  fatal("the platform has no route from host '%s' to host '%s'", platform_host_name(platform, from, names[0]),
        platform_host_name(platform, to, names[1]));
}

void platform_route(const Platform *platform, HostId from, HostId to, Route *route)
{
  route->links.count = 0;
  route->latency = 0;
  uint32_t index = host_block(platform, from)->cluster;
  const Cluster *cluster = index == NO_CLUSTER ? NULL : &platform->clusters.items[index];
  if (!cluster || to - cluster->first_host >= cluster->host_count)
    follow_listed_route(platform, from, to, route);
  else if (from == to && cluster->loopbacks != NO_LINK)
    VECTOR_PUSH(route->links, cluster->loopbacks + from - cluster->first_host);
  else
    topologies[cluster->topology]->route(cluster, from - cluster->first_host, to - cluster->first_host, route);
  if (route->links.count)
    return;
  if (from != to)
    refuse_route(platform, from, to);
  VECTOR_PUSH(route->links, platform->implicit_loopback);
}
