/* Ctrl-C and SIGTERM say where the ranks stand before they end the run. */
#pragma once

#include <stdbool.h>

/* Whether that is why the run is ending. */
bool interrupt_happened(void);
