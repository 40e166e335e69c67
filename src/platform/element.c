#include "platform/element.h"

#include "base/text.h"

#include <string.h>
#include <strings.h>

bool element_is(const xmlNode *element, const char *tag) { return strcmp(element_tag(element), tag) == 0; }

static void refuse_stray_content(const Builder *builder, const xmlNode *element)
{
  for (const xmlNode *child = element->children; child; child = child->next) {
    if (child->type == XML_ENTITY_REF_NODE)
      fatal_at(builder->place, "the entity &%s; inside <%s> is not read; entities serve only in attributes",
               element_tag(child), element_tag(element));
    bool is_text = child->type == XML_TEXT_NODE || child->type == XML_CDATA_SECTION_NODE;
    if (is_text && !xmlIsBlankNode(child) && !element_is(element, "trace")) {
      const char *text = text_trim((char *)child->content);
      fatal_at(builder->place, "<%s> holds the stray text '%.*s'", element_tag(element),
               (int)LESSER(strcspn(text, "\n"), 40), text);
    }
  }
}

/* Leaves the value as one text node. */
static void expand_entities(xmlNode *element, xmlAttr *attribute)
{
  const xmlNode *first = attribute->children;
  if (!first || (first->type == XML_TEXT_NODE && !first->next))
    return;
  xmlChar *value = xmlNodeListGetString(element->doc, first, 1);
  xmlSetProp(element, attribute->name, value);
  xmlFree(value);
}

void element_open(Builder *builder, xmlNode *element, const char *const *allowed)
{
  builder->place.line = xmlGetLineNo(element);
  for (xmlAttr *attribute = element->properties; attribute; attribute = attribute->next) {
    const char *const *name = allowed;
    while (*name && strcmp(*name, (const char *)attribute->name) != 0)
      name++;
    if (!*name) {
      Nearest nearest = {.typed = (const char *)attribute->name};
      for (name = allowed; *name; name++)
        nearest_offer(&nearest, *name);
      fatal_at(builder->place, "<%s> has no attribute '%s'; the nearest is '%s'", element_tag(element), nearest.typed,
               nearest.best);
    }
    expand_entities(element, attribute);
  }
  refuse_stray_content(builder, element);
}

static const xmlAttr *find_attribute(const xmlNode *element, const char *name)
{
  const xmlAttr *attribute = element->properties;
  while (attribute && strcmp((const char *)attribute->name, name) != 0)
    attribute = attribute->next;
  return attribute;
}

const char *element_optional(const xmlNode *element, const char *name)
{
  const xmlAttr *attribute = find_attribute(element, name);
  char *text = attribute && attribute->children ? (char *)attribute->children->content : NULL;
  text = text ? text_trim(text) : NULL;
  return text && *text ? text : NULL;
}

const char *element_text(const Builder *builder, const xmlNode *element, const char *name, const char *fallback)
{
  const char *text = element_optional(element, name);
  if (!text && !fallback && !find_attribute(element, name))
    fatal_at(builder->place, "<%s> needs the attribute '%s'", element_tag(element), name);
  return text ? text : fallback ? fallback : "";
}

double amount_from(const Builder *builder, const char *name, const char *text, Quantity quantity)
{
  double value;
  const char *problem = units_parse(text, quantity, &value);
  if (problem)
    fatal_at(builder->place, "%s cannot be '%s': %s", name, text, problem);
  return value;
}

uint32_t count_from(const Builder *builder, const char *name, const char *text, uint32_t most)
{
  long long count;
  if (!text_to_integer(text, 1, most, &count))
    fatal_at(builder->place, "%s cannot be '%s': it is not a whole number from 1 to %u", name, text, most);
  return (uint32_t)count;
}

double element_amount(const Builder *builder, const xmlNode *element, const char *name, Quantity quantity,
                      const char *fallback)
{
  return amount_from(builder, name, element_text(builder, element, name, fallback), quantity);
}

int element_option(const Builder *builder, const xmlNode *element, const char *name, const char *fallback,
                   const char *const *options)
{
  Nearest nearest = {.typed = element_text(builder, element, name, fallback)};
  for (int i = 0; options[i]; i++)
    if (strcasecmp(nearest.typed, options[i]) == 0)
      return i;
  for (int i = 0; options[i]; i++)
    nearest_offer(&nearest, options[i]);
  fatal_at(builder->place, "%s cannot be '%s'; the nearest is '%s'", name, nearest.typed, nearest.best);
}
