/* Where the product's files are. They are found from the running tool, so an installation can be moved, and the
 * build tree works as one. */
#pragma once

/* An absolute path for one like "lib/sluice"; the caller frees it. */
char *installation_path(const char *relative);
