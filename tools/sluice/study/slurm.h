/* Runs tasks as a Slurm job array. */
#pragma once

#include "sluice/study/runner.h"

/* Runs those with no output yet, and waits. Each leaves its record in the runner's folder, which the nodes must see:
 * NAME.out when it succeeds, NAME.part when it fails. An interruption cancels the array; its signal is returned, or
 * else 0. Call it after children_watch(). */
int slurm_run(const Runner *runner, const Batch *batch);
