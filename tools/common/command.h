/* Command lines that a tool puts together and runs. No shell is involved. */
#pragma once

#include "base/vector.h"

#include <stdio.h>

typedef VECTOR(const char *) Command;

/* Appends the words of `text`, which white space separates. */
void command_add_words(Command *command, const char *text);

/* Writes it on one line, quoted for a shell. */
void command_print(const Command *command, FILE *file);

/* The path of a program to simulate: a bare name is sought in the working directory, then on the PATH. One that
 * is not found is kept. */
const char *program_find(const char *name);

/* Replaces this process. */
_Noreturn void command_exec(Command *command);
