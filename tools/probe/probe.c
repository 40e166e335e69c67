#include "smpi/api/probe.h"

int main(int argc, char **argv) { return sluice_probe(argc, argv); }
