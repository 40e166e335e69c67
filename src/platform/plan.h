/* Turns the user's files into a job. A mistake in them is fatal. */
#pragma once

#include "platform/job.h"

#include <stdio.h>

/* Reads XML, or runs a script where the name ends in .lua. The platform's <config> goes to the settings. */
Platform *platform_load(const char *path);
/* Checks the platform likewise, then writes it as XML. */
void platform_export(const char *path, FILE *file);

/* The hostfile may be NULL, and `rank_count` 0, where the user gave none. */
Job job_plan(const char *platform, const char *hostfile, int rank_count);

void job_print_placement(const Job *job);
