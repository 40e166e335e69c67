/* What the runtime offers to the library that replaces malloc() when smpi/auto-shared-malloc-thresh is set. */
#pragma once

#include "base/compiler.h"

#include <stdbool.h>

/* Shared memory if the code at `caller` is the program's and asks for enough; else NULL. */
EXPORTED void *sluice_share_if_large(size_t bytes, const void *caller);
EXPORTED bool sluice_is_shared(const void *memory);
