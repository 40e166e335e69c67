/* The loops of the predefined operations. */
#pragma once

#include "smpi/datatype/datatype.h"

typedef void Arithmetic(const void *in, void *inout, size_t count);

/* NULL where the operation does not apply to that kind of number. */
Arithmetic *arithmetic_find(MPI_Op predefined, Number number);
