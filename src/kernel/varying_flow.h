/* Flows on a platform whose links or hosts follow profiles. */
#pragma once

#include "kernel/links.h"

FlowStarter varying_flow_start;
