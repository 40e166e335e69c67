#include "sluice/calibrate/skeleton.h"

#include "base/settings.h"
#include "common/files.h"

#include <libxml/parser.h>
#include <string.h>

static xmlDoc *load(const char *path)
{
  xmlDoc *document =
      xmlReadFile(path, NULL, XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_NOBLANKS);
  if (!document)
    fatal_at((Place){.file = path}, "the skeleton must be the path of an XML platform file");
  return document;
}

void skeleton_check(const char *path) { xmlFreeDoc(load(path)); }

static bool is_config(const xmlNode *element) { return element && xmlStrEqual(element->name, BAD_CAST "config"); }

static void remove_setting(xmlNode *root, const Setting *setting)
{
  for (xmlNode *config = xmlFirstElementChild(root); config; config = xmlNextElementSibling(config)) {
    for (xmlNode *property = is_config(config) ? xmlFirstElementChild(config) : NULL, *next; property;
         property = next) {
      next = xmlNextElementSibling(property);
      xmlChar *name = xmlGetProp(property, BAD_CAST "id");
      if (name && settings_find((const char *)name) == setting) {
        xmlUnlinkNode(property);
        xmlFreeNode(property);
      }
      xmlFree(name);
    }
  }
}

void skeleton_write(const char *path, const Texts *assignments, const char *output)
{
  xmlDoc *document = load(path);
  xmlNode *root = xmlDocGetRootElement(document), *config = xmlFirstElementChild(root);
  if (!is_config(config))
    config = xmlAddPrevSibling(config, xmlNewDocNode(document, NULL, BAD_CAST "config", NULL));
  VECTOR_FOR_EACH (assignment, *assignments) {
    char *value = xstrdup(*assignment), *name = strsep(&value, ":");
    const Setting *setting = settings_find(name);
    if (setting && setting->traits & SETTING_MODEL) {
      remove_setting(root, setting);
      xmlNode *property = xmlNewChild(config, NULL, BAD_CAST "prop", NULL);
      xmlSetProp(property, BAD_CAST "id", BAD_CAST setting->name);
      xmlSetProp(property, BAD_CAST "value", BAD_CAST value);
    }
    free(name);
  }
  OutputFile file = output_open(output);
  xmlDocFormatDump(file.stream, document, 1);
  output_close(&file);
  xmlFreeDoc(document);
}
