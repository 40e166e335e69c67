/* Reads a platform file in XML. Nothing outside the file is fetched, not even its DTD. */
#pragma once

#include <libxml/tree.h>

/* A mistake in the file is fatal. The caller frees the document. */
xmlDoc *xml_read(const char *path);
