/* The program that smpirun -replay runs. */
#include "trace/replay/replay.h"

int main(void) { return smpi_replay(); }
