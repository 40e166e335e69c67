/* Turns the user's files into a job. */
#pragma once

#include "platform/job.h"

/* Either file may be NULL, and `rank_count` 0, where the user gave none. A mistake is fatal. */
Job job_plan(const char *platform, const char *hostfile, int rank_count);

void job_print_placement(const Job *job);
