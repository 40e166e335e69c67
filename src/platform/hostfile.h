/* Reads a list of hosts to place ranks on. */
#pragma once

#include "platform/job.h"

/* A line is `host` or `host:N`; # starts a comment. A mistake in the file is fatal. */
HostList hostfile_read(const char *path, const Platform *platform);
