/* Runs tasks as a Slurm job array. */
#pragma once

#include "sluice/study/runner.h"

/* Runs those with no output yet, and waits. Each leaves its record in the runner's folder, which the nodes must see:
 * NAME.out when it succeeds, NAME.part when it fails. */
void slurm_run(const Runner *runner, const Batch *batch);
