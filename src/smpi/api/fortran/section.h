/* The buffers of mpi_f08, which may be array sections with gaps.
 *
 * A blocking call gets a contiguous copy of such a section, and a nonblocking one a datatype that describes it. A
 * nonblocking collective, whose counts and displacements no datatype can stand for, gets a copy too, which is
 * "staged": it goes back when the program learns that the request is complete. */
#pragma once

#include <mpi_types.h>
#include <stdbool.h>
#include <stddef.h>

enum { SECTION_MAX_RANK = 15 };

/* GNU Fortran's array descriptor. Only `rank` of the dimensions exist. */
typedef struct {
  char *base;
  ptrdiff_t offset;
  size_t element_bytes;
  int version;
  signed char rank, type;
  short attribute;
  ptrdiff_t span;
  struct {
    ptrdiff_t stride, lower, upper; /* in elements, unless the version says otherwise */
  } dimensions[SECTION_MAX_RANK];
} Section;

/* The descriptor of Fortran 2018, which a BIND(C) routine gets. */
typedef struct {
  char *base;
  size_t element_bytes;
  int version;
  signed char rank, attribute;
  short type;
  struct {
    ptrdiff_t lower, extent, stride_bytes;
  } dimensions[SECTION_MAX_RANK];
} InteroperableSection;

/* Fills in `section` and returns it. */
Section *section_from_interoperable(const InteroperableSection *from, Section *section);

/* The section's elements in a row: the array itself, or a copy. */
void *section_borrow(const Section *section);
/* Ends the loan now, or when `request` completes if there is one. */
void section_return(const Section *section, void *row, bool written, const MPI_Request *request);

/* If the section has gaps, replaces `datatype` with a new one, of which one item is `count` items in the section. */
int section_describe(const Section *section, MPI_Count count, MPI_Datatype *datatype, const char *call);
int section_require_contiguous(const Section *section, const char *call);

/* The rank's own, like all the variables of this library. */
extern struct Staging *stagings;

void stagings_start(const MPI_Request *requests, int count);
/* These two go around a call that may complete or free the requests. */
void stagings_watch(const MPI_Request *requests, int count);
void stagings_settle(void);
