/* The "external32" representation: big-endian, with sizes that do not depend on the machine. */
#pragma once

#include "smpi/datatype/buffer.h"

/* The bytes that one element takes in it. */
MPI_Count external_size(const Datatype *type);

/* Like buffer_pack() and buffer_unpack(), on whole elements. */
void external_pack(const Globals *owner, Buffer buffer, void *stream);
void external_unpack(const Globals *owner, Buffer buffer, const void *stream);
