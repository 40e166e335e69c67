/* What two-level gathers and scatters share: the blocks of all ranks, laid out node by node. */
#pragma once

#include "smpi/colls/coll.h"

/* Where each node's blocks lie in such a buffer of bytes; only `holder` gets the table. */
BlockTable nodes_table(Coll *c, int holder);

/* Copies blocks in rank order to such a buffer, or back. It takes no time. */
void nodes_arrange(Coll *c, Buffer by_rank, Buffer by_node, bool back);
