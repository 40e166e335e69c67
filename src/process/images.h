/* The program and the shared libraries whose state each process has to itself. libc and its kin are not among them. */
#pragma once

#include <stddef.h>

/* Lists the images, and calls `found` for each stretch of their writable data and thread-local variables. */
void images_discover(void (*found)(char *start, size_t bytes));

/* The loader has done these two for the first process, all but the program's own part. */
void images_initialize_libraries(int argc, char **argv, char **envp);
void images_initialize_program(int argc, char **argv, char **envp);
void images_finalize(void);
