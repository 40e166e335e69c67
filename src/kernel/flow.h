/* Flows on links that never change. */
#pragma once

#include "kernel/links.h"

void flows_open(void);

FlowStarter flow_start;
