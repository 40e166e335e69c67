/* The platforms that come with the product, and can be named without a path. */
#pragma once

#include "platform/plan.h"

#include <stdio.h>

/* The path for what the user typed: a file of that name if there is one, or else a platform of the gallery. */
const char *gallery_resolve(const char *name);

/* A line for each platform. */
void gallery_print(FILE *file);

/* Like job_plan(), with the parameters of the settings. Without a platform, each rank gets a host of ethernet-10g. */
Job gallery_plan_job(const char *platform, const char *hostfile, int rank_count);
