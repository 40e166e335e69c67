/* What the files of this folder share. */
#pragma once

#include "smpi/colls/coll.h"

/* One link of a pipeline: takes `data` in segments, and passes each on as it comes. Either end may be NOBODY. */
void bcast_relay(Coll *c, Buffer data, int64_t segment_bytes, int from, int to);

void bcast_arrival_aware(Coll *c);
