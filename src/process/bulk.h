/* A stretch of variables that is too large to copy at each switch. Each process has an area of address space for its
 * copy, and the kernel moves the whole pages between there and the variables' address. Pages that a process never
 * touches cost it nothing. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { BULK_LEAST_BYTES = 256 << 10 };

typedef struct Bulk Bulk;

/* Records the initial values; the arguments are those of globals_add(). */
Bulk *bulk_create(char *start, size_t bytes, size_t file_bytes);
/* Until this is called, and where the kernel cannot move pages, a bulk is copied. Each area then takes a mapping. */
void bulk_prefer_moving(Bulk *bulk);
/* Makes the present values of some of its variables the initial ones. */
void bulk_keep(Bulk *bulk, const char *variable, size_t bytes);

/* An area that holds the initial values. */
char *bulk_take_area(Bulk *bulk);
void bulk_give_area(const Bulk *bulk, char *area);

void bulk_save(const Bulk *bulk, char *area);
void bulk_restore(const Bulk *bulk, char *area);
