/* Which host each rank runs on. */
#pragma once

#include "platform/hostfile.h"
#include "platform/job.h"

/* Gives the job its slots, by smpi/placement, and its rank count where that is 0. No lines means every host. */
void job_place(Job *job, HostLines lines);
