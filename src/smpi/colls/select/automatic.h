/* The selector that tries every algorithm. */
#pragma once

#include "smpi/colls/select/rules.h"

/* Call it before any rank has run, if the selector may be used. */
void automatic_open(void);

/* NULL for a call that cannot be tried: a phase, or one whose sizes only some ranks know. */
const Rule *automatic_choose(const Coll *c);
