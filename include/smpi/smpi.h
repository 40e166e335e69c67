/* MPI, and what the simulator adds to it. */
#ifndef SLUICE_SMPI_H
#define SLUICE_SMPI_H

#include <mpi.h>
#include <smpi/shortcuts.h>

#endif
