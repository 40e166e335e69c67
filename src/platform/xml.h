/* Reads SimGrid's XML platform format. */
#pragma once

#include "platform/platform.h"

/* A mistake in the file is fatal. Its <config> goes to the settings. */
Platform *platform_read_xml(const char *path);
