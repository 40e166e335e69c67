/* Debian's MPICH has a soname of its own. This library bears it and depends on the runtime, so the loader looks no
 * further for programs that were built against that MPICH. */
#include "base/compiler.h"

EXPORTED extern const char sluice_version[];
const char sluice_version[] = PACKAGE_VERSION;
