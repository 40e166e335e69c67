/* Flows on links that never change. */
#pragma once

#include "kernel/links.h"

void flows_open(void);

/* The flow leaves `delay` from now. Returns the time at which its latency is over. */
double flow_start(const Transfer *transfer, double delay);
