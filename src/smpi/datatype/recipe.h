/* Records a constructor's arguments, and hands the finished type to the user. */
#pragma once

#include "smpi/core/counts.h"
#include "smpi/datatype/assembly.h"

Assembly recipe_begin(int combiner);

/* In a large-count (_c) call, counts and addresses are both recorded as large counts. */
void recipe_add_integer(Assembly *assembly, int value);
void recipe_add_count(Assembly *assembly, MPI_Count value);
void recipe_add_address(Assembly *assembly, MPI_Aint value);
void recipe_add_type(Assembly *assembly, Datatype *type);
void recipe_add_integers(Assembly *assembly, const int *values, MPI_Count count);
void recipe_add_counts(Assembly *assembly, Counts values, MPI_Count count);
void recipe_add_addresses(Assembly *assembly, Counts values, MPI_Count count);

int recipe_finish(Assembly *assembly, MPI_Datatype *handle);
