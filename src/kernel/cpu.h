/* Processors. An actor computes at its host's speed; when more compute than there are cores, they share equally. */
#pragma once

#include "platform/platform.h"

void cpus_open(const Platform *platform);

/* Blocks the current actor until the host has done the work. */
void cpu_execute(HostId host, double flops);

/* Ends the run if a profile has switched the host off by now, since the ranks on it are lost. Returns when one will. */
double cpu_require_on(HostId host);
