/* A datatype as it lies in a file whose items have other sizes than in memory. */
#pragma once

#include "smpi/io/representation.h"

/* Repeats the calls that made `type`, on items of the representation's sizes. So distances that were given in elements
 * are scaled, and those in bytes stay. The caller releases the result. */
int file_type_create(const Representation *representation, Datatype *type, Datatype **result);
