#include "platform/xml.h"

#include "base/memory.h"
#include "base/text.h"
#include "platform/text_file.h"

#include <libxml/entities.h>
#include <libxml/parser.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ENTITY_BYTES = 256 };

/* The first error is the cause; the others follow from it. */
static void refuse(void *path, xmlError *error)
{
  if (error->level == XML_ERR_FATAL || error->code == XML_WAR_UNDECLARED_ENTITY || error->code == XML_ERR_NO_MEMORY)
    fatal_at((Place){path, error->line}, "not valid XML: %s", text_trim(strsep(&error->message, "\n")));
}

static void check_entities(const xmlDoc *document, const char *path)
{
  for (const xmlNode *node = document->intSubset ? document->intSubset->children : NULL; node; node = node->next) {
    const xmlEntity *entity = (const xmlEntity *)node;
    if (node->type == XML_ENTITY_DECL &&
        (!entity->content || entity->length > MOST_ENTITY_BYTES || strchr((const char *)entity->content, '&')))
      fatal_at((Place){.file = path}, "the entity '%s' must be a plain value of at most %d bytes",
               (const char *)entity->name, MOST_ENTITY_BYTES);
  }
}

/* Editors that save a file in another encoding leave its declaration as it was. So that is believed only where the
 * text is not UTF-8, and is free to come after blank lines. */
xmlDoc *xml_read(const char *path)
{
  char *text = text_file_read(path, (Place){0});
  size_t blanks = strspn(text, " \t\n");
  const char *end = text_after(text + blanks, "<?xml") ? strstr(text, "?>") : NULL;
  if (blanks && end) {
    size_t length = (size_t)(end + 2 - text) - blanks;
    char *lead = xstrndup(text, blanks);
    memmove(text, text + blanks, length);
    memcpy(text + length, lead, blanks);
    free(lead);
  }
  if (!text[blanks])
    fatal_at((Place){.file = path}, "the file is empty");
  xmlSetStructuredErrorFunc((void *)path, (xmlStructuredErrorFunc)refuse);
  int options = XML_PARSE_NONET | XML_PARSE_BIG_LINES | XML_PARSE_NOBLANKS | XML_PARSE_COMPACT;
  if (xmlCheckUTF8((const xmlChar *)text))
    options |= XML_PARSE_IGNORE_ENC;
  xmlDoc *document = xmlReadMemory(text, (int)strlen(text), path, NULL, options);
  xmlSetStructuredErrorFunc(NULL, NULL);
  free(text);
  if (!document)
    fatal_at((Place){.file = path}, "not valid XML");
  check_entities(document, path);
  return document;
}
