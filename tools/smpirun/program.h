/* The file that smpirun is asked to run. */
#pragma once

/* Ends with advice when the file is a binary that the runtime cannot be loaded into, or would not be called by. */
void program_check(const char *path);
