/* The part of a file that a rank sees: copies of its filetype, laid end to end from a displacement on.
 * Positions in it count etypes. */
#pragma once

#include "smpi/io/representation.h"

typedef struct {
  MPI_Offset displacement;
  Datatype *etype, *filetype; /* as the program gave them */
  Datatype *tile;             /* the filetype, in the sizes of the representation */
  int64_t etype_bytes;        /* in the file */
  const Representation *representation;
  bool ascends; /* no byte of the file is seen twice */
} View;

/* Every byte of the file. */
View view_whole(void);
void view_destroy(View *view);

/* Where so many bytes lie, from a position on. The buffer's base is an offset in the file. */
int view_locate(const View *view, MPI_Offset position, int64_t bytes, Buffer *places);
/* The offset in the file of one of their bytes. */
MPI_Offset places_offset(Buffer places, int64_t byte);
