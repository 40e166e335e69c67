/* Reads a .tesh script, and runs its commands as it goes. docs/tesh.md gives the syntax. */
#pragma once

#include "tesh/step.h"

#include <stdio.h>

/* Returns the worst verdict. A line that makes no sense is fatal. */
Verdict script_run(FILE *file, const char *name, Session *session);

/* From "NAME=VALUE". */
void script_set_variable(const char *assignment, Place place);
