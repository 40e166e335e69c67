/* The network has one observer of flows; this shares it out. */
#pragma once

#include "kernel/network.h"

void flows_observe(FlowObserver *observer);
