/* The routes that a file lists. */
#include "platform/builder_parts.h"
#include "platform/names.h"

static bool lies_in(const Platform *platform, PointId point, ZoneId outer)
{
  ZoneId zone = zone_of(platform, point);
  while (zone && zone != outer)
    zone = platform->zones.items[zone].parent;
  return zone == outer;
}

static void require_member(const Builder *builder, PointId point)
{
  char name[NODE_NAME_BYTES];
  if (zone_of(builder->platform, point) != builder->zone)
    fatal_at(builder->place, "'%s' is not declared directly in the zone '%s', so no route of that zone can end there",
             point_name(builder->platform, point, name), name_text(builder->platform, open_zone(builder)->name));
}

/* A bypass may leave by any gateway. */
static PointId find_gateway(const Builder *builder, const RouteSpec *spec, PointId end, const char *name)
{
  char end_name[NODE_NAME_BYTES];
  if (!spec->bypass)
    require_member(builder, end);
  if (!name && is_zone(end))
    fatal_at(builder->place, "'%s' is a zone, so it takes a <zoneRoute> with a gateway",
             point_name(builder->platform, end, end_name));
  PointId gateway = name ? builder_require_point(builder, name) : end;
  if (is_zone(gateway))
    fatal_at(builder->place, "the gateway '%s' is a zone; it must be a host or a router", name);
  if (is_zone(end) ? !spec->bypass && !lies_in(builder->platform, gateway, end - FIRST_ZONE) : gateway != end)
    fatal_at(builder->place, "the gateway '%s' is not inside '%s'", name, point_name(builder->platform, end, end_name));
  return gateway;
}

static LinkId hop_link(const Builder *builder, Hop hop, bool backward)
{
  bool split;
  LinkId link = builder_require_link(builder, hop.link, &split);
  if (split && hop.direction == DIRECTION_NONE)
    fatal_at(builder->place, "the link '%s' is split-duplex, so the route must give its direction", hop.link);
  return link + (split && (hop.direction == DIRECTION_DOWN) != backward);
}

/* Its links are the newest `link_count` of all ways. */
static void add_way(Builder *builder, Map *by_pair, Way way, size_t link_count)
{
  Platform *platform = builder->platform;
  way.zone = builder->zone;
  way.links = (Span){(uint32_t)(platform->way_links.count - link_count), (uint32_t)link_count};
  VECTOR_PUSH(platform->ways, way);
  uint64_t key = way_key(way.from, way.to);
  map_put(by_pair, key, map_get(by_pair, key) | platform->ways.count << way_shift(way.from, way.to));
}

static void list_way(Builder *builder, const RouteSpec *spec, Way way, bool backward)
{
  Platform *platform = builder->platform;
  Map *by_pair = spec->bypass ? &platform->bypass_by_pair : &platform->way_by_pair;
  if (way_between(platform, by_pair, way.from, way.to))
    fatal_at(builder->place, "there is already a route from '%s' to '%s'%s", backward ? spec->to : spec->from,
             backward ? spec->from : spec->to,
             spec->bypass ? "" : "; a route also serves the way back, unless it has symmetrical=\"NO\"");
  size_t count = spec->hops.count;
  for (size_t i = 0; i < count; i++)
    VECTOR_PUSH(platform->way_links, hop_link(builder, spec->hops.items[backward ? count - 1 - i : i], backward));
  add_way(builder, by_pair, way, count);
}

void builder_add_route(Builder *builder, const RouteSpec *spec)
{
  Zone *zone = open_zone(builder);
  Way way = {.from = builder_require_point(builder, spec->from), .to = builder_require_point(builder, spec->to)};
  way.from_gateway = find_gateway(builder, spec, way.from, spec->from_gateway);
  way.to_gateway = find_gateway(builder, spec, way.to, spec->to_gateway);
  if (!spec->hops.count)
    fatal_at(builder->place, "the route from '%s' to '%s' has no link", spec->from, spec->to);
  if (!spec->bypass && zone->routing == ROUTING_NONE)
    fatal_at(builder->place, "a zone whose routing is None takes no route");
  if (!spec->bypass && is_star(zone) && way.from != way.to)
    fatal_at(builder->place, "in a Cluster or Vivaldi zone, a route can only lead from a host to itself");
  zone->has_bypass |= spec->bypass;
  list_way(builder, spec, way, false);
  if (spec->symmetrical && way.from != way.to)
    list_way(builder, spec, (Way){.from = way.to, .to = way.from, way.to_gateway, way.from_gateway}, true);
}

static void require_star(const Builder *builder)
{
  if (!is_star(open_zone(builder)))
    fatal_at(builder->place, "this belongs in a zone whose routing is Cluster or Vivaldi");
}

void builder_add_spokes(Builder *builder, PointId point, LinkId up, LinkId down)
{
  Platform *platform = builder->platform;
  char name[NODE_NAME_BYTES];
  require_star(builder);
  require_member(builder, point);
  if (way_number(&platform->way_by_pair, point, HUB))
    fatal_at(builder->place, "'%s' already has its links", point_name(platform, point, name));
  VECTOR_PUSH(platform->way_links, up);
  add_way(builder, &platform->way_by_pair, (Way){point, HUB, point, .to_gateway = HUB}, 1);
  VECTOR_PUSH(platform->way_links, down);
  add_way(builder, &platform->way_by_pair, (Way){HUB, point, HUB, .to_gateway = point}, 1);
}

void builder_set_backbone(Builder *builder, LinkId link)
{
  require_star(builder);
  if (open_zone(builder)->backbone != NO_LINK)
    fatal_at(builder->place, "the zone already has a backbone");
  open_zone(builder)->backbone = link;
}
