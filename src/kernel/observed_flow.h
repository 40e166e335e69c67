/* Flows that an observer hears of. They take the same path as others and add no event, so an observer cannot change a
 * prediction. */
#pragma once

#include "kernel/links.h"

void observed_flows_open(void);

/* Has `start` send the transfer, and tells the observer now and at its end. */
void observed_flow_start(Transfer *transfer, double delay, FlowStarter *start);
