/* Writes a platform file again, with other settings in its <config>. */
#pragma once

#include "sluice/study/points.h"

/* Fails, before any work, unless the file is XML. */
void skeleton_check(const char *path);

/* Each "name:value" replaces what the skeleton says of that setting; later ones replace earlier ones. */
void skeleton_write(const char *path, const Texts *assignments, const char *output);
