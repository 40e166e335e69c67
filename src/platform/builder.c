#include "platform/builder.h"

#include "base/hash.h"
#include "base/settings.h"
#include "base/text.h"

#include <string.h>
#include <strings.h>

enum { MOST_HOSTS = 1 << 26, MOST_LINKS = 1 << 30, NUMBER_DIGITS = 10 };

Builder builder_create(void) { return (Builder){.platform = xcalloc(1, sizeof(Platform))}; }

static Name add_name(Builder *builder, const char *text)
{
  Name name = (Name)builder->platform->names.count;
  do
    VECTOR_PUSH(builder->platform->names, *text);
  while (*text++);
  return name;
}

static void add_hosts(Builder *builder, HostBlock block)
{
  Platform *platform = builder->platform;
  if (!(block.traits.speed > 0))
    fatal_at(builder->place, "a host's speed must be above 0");
  if (block.count > MOST_HOSTS - platform->host_count)
    fatal_at(builder->place, "the platform has more than the limit of %d hosts", MOST_HOSTS);
  if (strlen(name_text(platform, block.prefix)) + strlen(name_text(platform, block.suffix)) >=
      HOST_NAME_BYTES - NUMBER_DIGITS)
    fatal_at(builder->place, "a host's name is longer than the limit of %d bytes", HOST_NAME_BYTES - NUMBER_DIGITS - 1);
  block.first = platform->host_count;
  VECTOR_PUSH(platform->hosts, block);
  platform->host_count += block.count;
}

static LinkId add_links(Builder *builder, double count, LinkTraits traits, LinkRole role, uint32_t owner)
{
  Platform *platform = builder->platform;
  if (!(traits.bandwidth > 0))
    fatal_at(builder->place, "a link's bandwidth must be above 0");
  count *= traits.sharing == SHARING_SPLITDUPLEX ? 2 : 1;
  if (count > MOST_LINKS - platform->link_count)
    fatal_at(builder->place, "the platform has more than the limit of %d links", MOST_LINKS);
  VECTOR_PUSH(platform->links, (LinkBlock){platform->link_count, role, owner, traits});
  platform->link_count += (uint32_t)count;
  return VECTOR_LAST(platform->links).first;
}

static LinkId add_optional_links(Builder *builder, double count, LinkTraits traits, LinkRole role)
{
  return traits.bandwidth > 0 || traits.latency > 0
             ? add_links(builder, count, traits, role, (uint32_t)builder->platform->clusters.count)
             : NO_LINK;
}

void builder_add_host(Builder *builder, const char *name, HostTraits traits)
{
  Platform *platform = builder->platform;
  if (platform_find_host(platform, name) != NO_HOST)
    fatal_at(builder->place, "there is already a host named '%s'", name);
  builder->newest_hosts = platform->host_count;
  HostBlock block = {.count = 1, .first_number = UNNUMBERED, .traits = traits, .cluster = NO_CLUSTER};
  block.prefix = add_name(builder, name);
  block.suffix = add_name(builder, "");
  add_hosts(builder, block);
  map_put(&platform->host_by_name, hash_text(name), platform->host_count);
}

static void add_cluster_hosts(Builder *builder, const ClusterSpec *spec)
{
  HostBlock block = {.traits = spec->host, .cluster = (uint32_t)builder->platform->clusters.count};
  block.prefix = add_name(builder, spec->prefix);
  block.suffix = add_name(builder, spec->suffix);
  char *copy = xstrdup(spec->numbers), *rest = copy;
  for (char *range; (range = strsep(&rest, ","));) {
    const char *start = strsep(&range, "-");
    long long first, last;
    if (!text_to_integer(start, 0, INT32_MAX, &first) ||
        !text_to_integer(range ? range : start, first, INT32_MAX, &last))
      fatal_at(builder->place, "the radical '%s' is not a list of rising ranges like 0-15,20", spec->numbers);
    block.first_number = (uint32_t)first;
    block.count = (uint32_t)(last - first + 1);
    add_hosts(builder, block);
  }
  free(copy);
}

static TopologyKind find_topology(const Builder *builder, const char *name)
{
  Nearest nearest = {.typed = name};
  for (TopologyKind kind = 0; kind < TOPOLOGY_COUNT; kind++) {
    if (strcasecmp(name, topologies[kind]->name) == 0)
      return kind;
    nearest_offer(&nearest, topologies[kind]->name);
  }
  fatal_at(builder->place, "unknown topology '%s'; the nearest is '%s'", name, nearest.best);
}

void builder_add_cluster(Builder *builder, const ClusterSpec *spec)
{
  Platform *platform = builder->platform;
  Cluster cluster = {.topology = find_topology(builder, spec->topology), .first_host = platform->host_count};
  builder->newest_hosts = platform->host_count;
  add_cluster_hosts(builder, spec);
  cluster.host_count = platform->host_count - cluster.first_host;

  const Topology *topology = topologies[cluster.topology];
  TopologySize size = {0};
  if (!topology->shape(&cluster, spec->parameters, &size))
    fatal_at(builder->place, "the parameters '%s' do not describe a %s; they should look like '%s'", spec->parameters,
             topology->name, topology->example);
  if (size.hosts != cluster.host_count)
    fatal_at(builder->place, "the parameters '%s' call for %.0f hosts, but the radical has %u", spec->parameters,
             size.hosts, cluster.host_count);
  cluster.directions = spec->cable.sharing == SHARING_SPLITDUPLEX ? 2 : 1;
  cluster.name = add_name(builder, spec->name);
  cluster.cables = platform->link_count;
  for (int tier = 0; tier < MOST_TIERS; tier++) {
    LinkTraits traits = spec->cable;
    traits.bandwidth *= GREATER(size.tiers[tier].width, 1);
    if (size.tiers[tier].cables > 0)
      add_links(builder, size.tiers[tier].cables, traits, ROLE_CABLE, (uint32_t)platform->clusters.count);
  }
  cluster.limiters =
      add_optional_links(builder, size.nodes, (LinkTraits){.bandwidth = spec->limiter_bandwidth}, ROLE_LIMITER);
  cluster.loopbacks = add_optional_links(builder, size.hosts, spec->loopback, ROLE_LOOPBACK);
  cluster.backbone = add_optional_links(builder, 1, spec->backbone, ROLE_BACKBONE);
  VECTOR_PUSH(platform->clusters, cluster);
}

void builder_add_property(Builder *builder, const char *key, const char *value)
{
  Property property = {.first = builder->newest_hosts, .count = builder->platform->host_count - builder->newest_hosts};
  property.key = add_name(builder, key);
  property.value = add_name(builder, value);
  VECTOR_PUSH(builder->platform->properties, property);
}

void builder_add_disk(Builder *builder, DiskTraits disk)
{
  if (!(disk.read_bandwidth > 0 && disk.write_bandwidth > 0))
    fatal_at(builder->place, "a disk's bandwidths must be above 0");
  VECTOR_FOR_EACH (block, builder->platform->hosts)
    if (block->first >= builder->newest_hosts && block->disk.read_bandwidth == 0)
      block->disk = disk;
}

void builder_add_link(Builder *builder, const char *name, LinkTraits traits)
{
  if (map_get(&builder->link_by_name, hash_text(name)))
    fatal_at(builder->place, "there is already a link named '%s'", name);
  add_links(builder, 1, traits, ROLE_NAMED, add_name(builder, name));
  map_put(&builder->link_by_name, hash_text(name), builder->platform->links.count);
}

static LinkId hop_link(const Builder *builder, Hop hop, bool backward)
{
  uint64_t found = map_get(&builder->link_by_name, hash_text(hop.link));
  if (!found)
    fatal_at(builder->place, "the route uses the link '%s', which is not declared before it", hop.link);
  const LinkBlock *block = &builder->platform->links.items[found - 1];
  if (block->traits.sharing != SHARING_SPLITDUPLEX)
    return block->first;
  if (hop.direction == DIRECTION_NONE)
    fatal_at(builder->place, "the link '%s' is split-duplex, so the route must give its direction", hop.link);
  return block->first + ((hop.direction == DIRECTION_DOWN) != backward);
}

static void list_route(Builder *builder, HostId from, HostId to, const Hop *hops, size_t hop_count, bool backward)
{
  Platform *platform = builder->platform;
  char names[2][HOST_NAME_BYTES];
  if (map_get(&platform->route_by_pair, host_pair(from, to)))
    fatal_at(builder->place,
             "there is already a route from '%s' to '%s'; a route also serves the way back, unless it "
             "has symmetrical=\"NO\"",
             platform_host_name(platform, from, names[0]), platform_host_name(platform, to, names[1]));
  VECTOR_PUSH(platform->listed_routes, (ListedRoute){(uint32_t)platform->listed_links.count, (uint32_t)hop_count});
  for (size_t i = 0; i < hop_count; i++)
    VECTOR_PUSH(platform->listed_links, hop_link(builder, hops[backward ? hop_count - 1 - i : i], backward));
  map_put(&platform->route_by_pair, host_pair(from, to), platform->listed_routes.count);
}

void builder_add_route(Builder *builder, const char *from, const char *to, const Hop *hops, size_t hop_count,
                       bool symmetrical)
{
  HostId start = platform_require_host(builder->platform, from, builder->place);
  HostId end = platform_require_host(builder->platform, to, builder->place);
  if (!hop_count)
    fatal_at(builder->place, "the route from '%s' to '%s' has no link", from, to);
  list_route(builder, start, end, hops, hop_count, false);
  if (symmetrical && start != end)
    list_route(builder, end, start, hops, hop_count, true);
}

Platform *builder_finish(Builder *builder)
{
  if (!builder->platform->host_count)
    fatal_at((Place){.file = builder->place.file}, "the platform has no host");
  builder->platform->implicit_loopback =
      add_links(builder, 1, (LinkTraits){settings.loopback_bandwidth, settings.loopback_latency, SHARING_FATPIPE},
                ROLE_NAMED, add_name(builder, "loopback"));
  map_destroy(&builder->link_by_name);
  return builder->platform;
}

/* 10 Gb/s Ethernet on one switch, which is what the default network model describes. */
Platform *platform_create_default(uint32_t host_count)
{
  Builder builder = builder_create();
  char *numbers = xformat("0-%u", host_count - 1);
  builder_add_cluster(&builder, &(ClusterSpec){.name = "cluster",
                                               .prefix = "n",
                                               .suffix = "",
                                               .numbers = numbers,
                                               .topology = "FLAT",
                                               .parameters = "",
                                               .host = {50e9, 1},
                                               .cable = {1.25e9, 5e-6, SHARING_SPLITDUPLEX},
                                               .loopback = {10e9, 1e-7, SHARING_FATPIPE}});
  free(numbers);
  return builder_finish(&builder);
}

HostId platform_require_host(const Platform *platform, const char *name, Place place)
{
  HostId host = platform_find_host(platform, name);
  if (host != NO_HOST)
    return host;
  Nearest nearest = {.typed = name};
  char candidate[HOST_NAME_BYTES];
  for (host = 0; host < platform->host_count; host++)
    nearest_offer(&nearest, platform_host_name(platform, host, candidate));
  fatal_at(place, "unknown host '%s'; the nearest is '%s'", name, nearest.best);
}
