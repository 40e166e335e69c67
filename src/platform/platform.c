/* The traits of hosts and links. */
#include "platform/platform.h"

#include "platform/scale.h"

#include <string.h>

uint32_t platform_host_count(const Platform *platform) { return platform->host_count; }

uint32_t platform_link_count(const Platform *platform) { return platform->link_count; }

HostTraits platform_host(const Platform *platform, HostId host)
{
  HostTraits traits = host_block(platform, host)->traits;
  traits.speed *= scale_factor(platform, SCALE_SPEED, host);
  return traits;
}

bool platform_host_disk(const Platform *platform, HostId host, DiskTraits *disk)
{
  *disk = host_block(platform, host)->disk;
  return disk->read_bandwidth > 0;
}

LinkTraits platform_link(const Platform *platform, LinkId link)
{
  LinkTraits traits = link_block(platform, link)->traits;
  if (platform->scales.count) {
    traits.bandwidth *= scale_factor(platform, SCALE_BANDWIDTH, link);
    traits.latency *= scale_factor(platform, SCALE_LATENCY, link);
  }
  return traits;
}

NicTraits platform_host_nic(const Platform *platform, HostId host) { return host_block(platform, host)->nic; }

bool platform_has_nics(const Platform *platform) { return platform->has_nics; }

double platform_top_speed(const Platform *platform)
{
  double top = 0;
  VECTOR_FOR_EACH (block, platform->hosts)
    top = GREATER(top, block->traits.speed);
  return top;
}

static const char *find_property(const Platform *platform, Span span, const char *key)
{
  for (uint32_t i = span.first; i < span.first + span.count; i++)
    if (strcmp(name_text(platform, platform->properties.items[i].key), key) == 0)
      return name_text(platform, platform->properties.items[i].value);
  return NULL;
}

const char *platform_host_property(const Platform *platform, HostId host, const char *key)
{
  return find_property(platform, host_block(platform, host)->properties, key);
}

bool platform_any_host_has(const Platform *platform, const char *key)
{
  return find_property(platform, (Span){0, (uint32_t)platform->properties.count}, key);
}
