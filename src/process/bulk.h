/* A stretch of variables that is too large to copy at each switch. Each process has an area of address space for its
 * copy, in which pages that it never touches cost nothing.
 *
 * While few pages have been written to by anyone, those are copied. From then on the kernel moves all the pages between
 * the area and the variables' address. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct Bulk Bulk;

/* Records the initial values. `from_file` says that its whole pages are mapped from a file, and else they are zeros. */
Bulk *bulk_create(char *start, size_t bytes, bool from_file);
/* Until this is called, and where the kernel cannot move pages, a bulk is copied. Each area may then take a mapping. */
void bulk_allow_moving(Bulk *bulk);
/* Makes the present values of some of its variables the initial ones. */
void bulk_keep(Bulk *bulk, const char *variable, size_t bytes);

/* An area that holds the initial values. */
char *bulk_take_area(Bulk *bulk);
void bulk_give_area(const Bulk *bulk, char *area);

/* While it is, bulk_find_written() is due at each written_begin() that holds, and that before each swap. */
bool bulk_is_watched(const Bulk *bulk);
void bulk_find_written(Bulk *bulk);
/* These bytes may be changed in an area. */
void bulk_expect_change(Bulk *bulk, size_t offset, size_t bytes);

void bulk_save(Bulk *bulk, char *area);
void bulk_restore(const Bulk *bulk, char *area);
