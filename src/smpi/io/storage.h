/* Real files. All that open one file in the same mode share a descriptor. Nothing here takes simulated time.
 * A function that can fail returns minus the errno; storage_check() turns that into an MPI error. */
#pragma once

#include "smpi/datatype/buffer.h"

typedef struct Storage Storage;

/* `flags` are those of open(). */
int storage_open(const char *path, int flags, Storage **storage);
int storage_close(Storage *storage);
int storage_remove(const char *path);
/* A path that still names the file after a change of directory; the caller frees it. */
char *storage_full_path(const char *path);

bool storage_is_readable(const Storage *storage);
int64_t storage_size(const Storage *storage);
int storage_resize(Storage *storage, int64_t bytes);
int storage_reserve(Storage *storage, int64_t bytes);
int storage_flush(Storage *storage);

/* Moves bytes between `stream` and the `places` of the file, whose base is an offset in it.
 * Returns how many it moved, which is fewer when a read meets the end of the file. */
int64_t storage_transfer(Storage *storage, Buffer places, char *stream, bool writing);

/* `action` completes "cannot ... 'path'". */
int storage_check(int64_t result, const char *action, const char *path);
