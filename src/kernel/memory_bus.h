/* The memory bandwidth that the ranks of one host share. */
#pragma once

#include "kernel/solver.h"
#include "platform/platform.h"

/* NULL when smpi/memory-bw sets no limit. */
Resource *memory_bus(HostId host);

/* Blocks the current actor for work that moves `bytes` through memory, and takes `seconds` on an idle host. */
void memory_bus_work(HostId host, double bytes, double seconds);
