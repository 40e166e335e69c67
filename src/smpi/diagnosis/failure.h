/* Ends the run for what the current rank has done wrong, and says where. */
#pragma once

#include "base/compiler.h"

/* The current call has failed with the latest description (smpi/core/error.h), and its handler is fatal. */
_Noreturn void failure_of_call(int error) COLD;

/* It has ended with this status between MPI_Init and MPI_Finalize. */
_Noreturn void failure_to_finalize(int status) COLD;
