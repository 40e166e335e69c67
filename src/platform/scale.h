/* What-if factors on the parts of a platform that match a pattern. They apply when a part is looked at, so they cost
 * nothing for the parts that a run leaves idle. */
#pragma once

#include "platform/tables.h"

/* `part` is a host for speeds, and otherwise a link. */
bool scale_matches(const Platform *platform, const Scale *scale, uint32_t part);
/* The product of all that match. */
double scale_factor(const Platform *platform, ScaleKind kind, uint32_t part);
