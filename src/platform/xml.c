#include "platform/xml.h"

#include "base/settings.h"
#include "base/text.h"
#include "platform/builder.h"

#include <errno.h>
#include <fcntl.h>
#include <libxml/parser.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static const char *tag(const xmlNode *element) { return (const char *)element->name; }

static bool is(const xmlNode *element, const char *name) { return strcmp(tag(element), name) == 0; }

/* `allowed` ends with NULL. */
static void open_element(Builder *builder, const xmlNode *element, const char *const *allowed)
{
  builder->place.line = xmlGetLineNo(element);
  for (const xmlAttr *attribute = element->properties; attribute; attribute = attribute->next) {
    Nearest nearest = {.typed = (const char *)attribute->name};
    const char *const *name = allowed;
    while (*name && strcmp(*name, nearest.typed) != 0)
      nearest_offer(&nearest, *name++);
    if (!*name)
      fatal_at(builder->place, "<%s> has no attribute '%s'; the nearest is '%s'", tag(element), nearest.typed,
               nearest.best);
  }
}

#define OPEN_ELEMENT(builder, element, ...) open_element(builder, element, (const char *const[]){__VA_ARGS__, NULL})

/* An attribute is required when it has no `fallback`. The text lives as long as the document. */
static const char *text(const Builder *builder, const xmlNode *element, const char *name, const char *fallback)
{
  const xmlAttr *attribute = xmlHasProp(element, (const xmlChar *)name);
  if (!attribute && !fallback)
    fatal_at(builder->place, "<%s> needs the attribute '%s'", tag(element), name);
  bool given = attribute && attribute->children && attribute->children->content && *attribute->children->content;
  return given ? (const char *)attribute->children->content : fallback ? fallback : "";
}

static double amount(const Builder *builder, const xmlNode *element, const char *name, Quantity quantity,
                     const char *fallback)
{
  double value;
  const char *written = text(builder, element, name, fallback), *problem = units_parse(written, quantity, &value);
  if (problem)
    fatal_at(builder->place, "%s cannot be '%s': %s", name, written, problem);
  return value;
}

/* The index of the attribute's value among `options`, which NULL ends. */
static int option(const Builder *builder, const xmlNode *element, const char *name, const char *fallback,
                  const char *const *options)
{
  Nearest nearest = {.typed = text(builder, element, name, fallback)};
  for (int i = 0; options[i]; i++) {
    if (strcasecmp(nearest.typed, options[i]) == 0)
      return i;
    nearest_offer(&nearest, options[i]);
  }
  fatal_at(builder->place, "%s cannot be '%s'; the nearest is '%s'", name, nearest.typed, nearest.best);
}

static Sharing sharing(const Builder *builder, const xmlNode *element, const char *name, const char *fallback)
{
  return (Sharing)option(builder, element, name, fallback,
                         (const char *const[]){"SHARED", "SPLITDUPLEX", "FATPIPE", NULL});
}

static HostTraits host_traits(const Builder *builder, const xmlNode *element)
{
  long long cores;
  if (!text_to_integer(text(builder, element, "core", "1"), 1, INT32_MAX, &cores))
    fatal_at(builder->place, "core must be a whole number above 0");
  return (HostTraits){amount(builder, element, "speed", QUANTITY_SPEED, NULL), (uint32_t)cores};
}

static _Noreturn void refuse_element(Builder *builder, const xmlNode *element)
{
  builder->place.line = xmlGetLineNo(element);
  fatal_at(builder->place, "<%s> is not supported inside <%s>", tag(element), tag(element->parent));
}

static void read_properties(Builder *builder, xmlNode *parent)
{
  for (xmlNode *element = xmlFirstElementChild(parent); element; element = xmlNextElementSibling(element)) {
    if (is(element, "disk") && (is(parent, "host") || is(parent, "cluster"))) {
      OPEN_ELEMENT(builder, element, "id", "read_bw", "write_bw");
      builder_add_disk(builder, (DiskTraits){amount(builder, element, "read_bw", QUANTITY_BANDWIDTH, NULL),
                                             amount(builder, element, "write_bw", QUANTITY_BANDWIDTH, NULL)});
      continue;
    }
    if (!is(element, "prop"))
      refuse_element(builder, element);
    OPEN_ELEMENT(builder, element, "id", "value");
    const char *key = text(builder, element, "id", NULL), *value = text(builder, element, "value", NULL);
    if (is(parent, "config"))
      settings_set(key, value, ORIGIN_PLATFORM, builder->place);
    else if (!is(parent, "link"))
      builder_add_property(builder, key, value);
  }
}

static void read_host(Builder *builder, xmlNode *element)
{
  OPEN_ELEMENT(builder, element, "id", "speed", "core");
  builder_add_host(builder, text(builder, element, "id", NULL), host_traits(builder, element));
  read_properties(builder, element);
}

static void read_link(Builder *builder, xmlNode *element)
{
  OPEN_ELEMENT(builder, element, "id", "bandwidth", "latency", "sharing_policy");
  builder_add_link(builder, text(builder, element, "id", NULL),
                   (LinkTraits){amount(builder, element, "bandwidth", QUANTITY_BANDWIDTH, NULL),
                                amount(builder, element, "latency", QUANTITY_TIME, "0"),
                                sharing(builder, element, "sharing_policy", "SHARED")});
  read_properties(builder, element);
}

static void read_route(Builder *builder, xmlNode *route)
{
  VECTOR(Hop) hops = {0};
  for (xmlNode *element = xmlFirstElementChild(route); element; element = xmlNextElementSibling(element)) {
    if (!is(element, "link_ctn"))
      refuse_element(builder, element);
    OPEN_ELEMENT(builder, element, "id", "direction");
    int direction = option(builder, element, "direction", "NONE", (const char *const[]){"UP", "DOWN", "NONE", NULL});
    VECTOR_PUSH(hops, (Hop){text(builder, element, "id", NULL), (Direction)direction});
  }
  OPEN_ELEMENT(builder, route, "src", "dst", "symmetrical");
  builder_add_route(builder, text(builder, route, "src", NULL), text(builder, route, "dst", NULL), hops.items,
                    hops.count, option(builder, route, "symmetrical", "YES", (const char *const[]){"NO", "YES", NULL}));
  VECTOR_FREE(hops);
}

static void read_cluster(Builder *builder, xmlNode *element)
{
  OPEN_ELEMENT(builder, element, "id", "prefix", "suffix", "radical", "speed", "core", "bw", "lat", "sharing_policy",
               "topology", "topo_parameters", "bb_bw", "bb_lat", "bb_sharing_policy", "router_id", "limiter_link",
               "loopback_bw", "loopback_lat");
  ClusterSpec spec = {
      .name = text(builder, element, "id", NULL),
      .prefix = text(builder, element, "prefix", ""),
      .suffix = text(builder, element, "suffix", ""),
      .numbers = text(builder, element, "radical", NULL),
      .topology = text(builder, element, "topology", "FLAT"),
      .parameters = text(builder, element, "topo_parameters", ""),
      .host = host_traits(builder, element),
      .cable = {amount(builder, element, "bw", QUANTITY_BANDWIDTH, NULL),
                amount(builder, element, "lat", QUANTITY_TIME, NULL),
                sharing(builder, element, "sharing_policy", "SPLITDUPLEX")},
      .backbone = {amount(builder, element, "bb_bw", QUANTITY_BANDWIDTH, "0"),
                   amount(builder, element, "bb_lat", QUANTITY_TIME, "0"),
                   sharing(builder, element, "bb_sharing_policy", "SHARED")},
      .loopback = {amount(builder, element, "loopback_bw", QUANTITY_BANDWIDTH, "0"),
                   amount(builder, element, "loopback_lat", QUANTITY_TIME, "0"), SHARING_FATPIPE},
      .limiter_bandwidth = amount(builder, element, "limiter_link", QUANTITY_BANDWIDTH, "0"),
  };
  builder_add_cluster(builder, &spec);
  read_properties(builder, element);
}

static void read_children(Builder *builder, xmlNode *parent);

static void read_zone(Builder *builder, xmlNode *element)
{
  OPEN_ELEMENT(builder, element, "id", "routing");
  option(builder, element, "routing", NULL, (const char *const[]){"Full", NULL});
  read_children(builder, element);
}

static void read_children(Builder *builder, xmlNode *parent)
{
  static const struct {
    const char *tag;
    void (*read)(Builder *builder, xmlNode *element);
  } readers[] = {{"zone", read_zone},   {"host", read_host},       {"link", read_link},
                 {"route", read_route}, {"cluster", read_cluster}, {"config", read_properties}};
  for (xmlNode *element = xmlFirstElementChild(parent); element; element = xmlNextElementSibling(element)) {
    size_t i = 0;
    while (i < LENGTH(readers) && !is(element, readers[i].tag))
      i++;
    if (i == LENGTH(readers))
      refuse_element(builder, element);
    readers[i].read(builder, element);
  }
}

Platform *platform_read_xml(const char *path)
{
  Builder builder = builder_create();
  builder.place.file = path;
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    fatal_at(builder.place, "%s", strerror(errno));
  xmlDoc *document =
      xmlReadFd(file, path, NULL, XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_BIG_LINES);
  close(file);
  if (!document) {
    const xmlError *error = xmlGetLastError();
    fatal_at((Place){path, error ? error->line : 0}, "not valid XML: %s",
             error ? text_trim(error->message) : "it cannot be read");
  }
  xmlNode *root = xmlDocGetRootElement(document);
  if (!is(root, "platform"))
    fatal_at((Place){path, xmlGetLineNo(root)}, "the file holds a <%s>, not a <platform>", tag(root));
  OPEN_ELEMENT(&builder, root, "version");
  read_children(&builder, root);
  xmlFreeDoc(document);
  return builder_finish(&builder);
}
