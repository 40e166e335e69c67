/* Flows on a platform whose links or hosts follow profiles. */
#pragma once

#include "kernel/links.h"

/* Like flow_start(). */
double varying_flow_start(const Transfer *transfer, double delay);
