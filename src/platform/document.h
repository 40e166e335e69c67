/* Builds a platform from a tree of elements in SimGrid's format, whether a file spells it out or a script makes it. */
#pragma once

#include "platform/platform.h"

#include <libxml/tree.h>

/* A mistake is fatal, and names `path`. The document's <config> goes to the settings. */
Platform *platform_from_document(xmlDoc *document, const char *path);
