/* Runs of the user's own program. */
#pragma once

#include "sluice/study/grid.h"

/* Adds a task for each of the study's rank counts. */
void program_plan(const Study *study, const Machine *machine, const char *label, Batch *batch);

/* Fills a grid whose series were planned in order, along the study's rank counts. */
void program_collect(Grid *grid, const Study *study, const Task *tasks);
