/* Grids as a page: a map of the winners, then curves and a table for each. */
#pragma once

#include "sluice/study/grid.h"

/* Neighbours with the very same axis share a map. */
void grids_write_page(const Grids *grids, const char *path, const char *title, const char *command_line);
