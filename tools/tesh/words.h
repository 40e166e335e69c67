/* Turns a command's text into its arguments. There is no shell. */
#pragma once

#include "tesh/step.h"

/* Replaces $NAME, ${NAME} and ${NAME:=default}; a backslash before the $ keeps it. The caller frees the result. */
char *words_expand(const char *text);

/* Splits at white space, minding quotes and backslashes as a shell does. An open quote is fatal. */
Lines words_split(const char *text, Place place);
