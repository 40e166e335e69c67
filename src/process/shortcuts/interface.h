/* The public header, with its functions exported. */
#pragma once

#pragma GCC visibility push(default)
#include <smpi/shortcuts.h>
#pragma GCC visibility pop
