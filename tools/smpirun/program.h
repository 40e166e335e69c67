/* The file that smpirun is asked to run. */
#pragma once

/* Its path: a bare name is looked for in the working folder, then along PATH. A name that is not found is kept. */
const char *program_find(const char *name);

/* Ends with advice when the file is a binary that the runtime cannot be loaded into, or would not be called by. */
void program_check(const char *path);
