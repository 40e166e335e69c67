/* Data representations whose callbacks are written in Fortran. */
#include "smpi/api/fortran/exceptions.h"

typedef void Conversion(void *user, MPI_Datatype *datatype, void *count, void *file, MPI_Offset *position,
                        MPI_Aint *state, int *error);
typedef void Extent(MPI_Datatype *datatype, MPI_Aint *extent, MPI_Aint *state, int *error);

/* The extra state that C sees. Like the representation, it is never freed. */
typedef struct {
  Conversion *read, *write;
  Extent *extent;
  MPI_Aint state;
} Datarep;

/* Only its address is used. */
static void no_conversion(void) {}
FORTRAN_NAME(mpi_conversion_fn_null, no_conversion)
FORTRAN_NAME(mpi_conversion_fn_null_c, no_conversion)

static bool converts(Procedure *function)
{
  return function != mpi_conversion_fn_null_ && function != mpi_conversion_fn_null__ &&
         function != mpi_conversion_fn_null_c_ && function != mpi_conversion_fn_null_c__;
}

#define CONVERTER(name, direction, Count)                                                                       \
  static int name(void *user, MPI_Datatype datatype, Count count, void *file, MPI_Offset position, void *state) \
  {                                                                                                             \
    Datarep *datarep = state;                                                                                   \
    int error = MPI_SUCCESS;                                                                                    \
    datarep->direction(user, &datatype, &count, file, &position, &datarep->state, &error);                      \
    return error;                                                                                               \
  }

CONVERTER(read_small, read, int)
CONVERTER(write_small, write, int)
CONVERTER(read_large, read, MPI_Count)
CONVERTER(write_large, write, MPI_Count)

static int ask_extent(MPI_Datatype datatype, MPI_Aint *extent, void *state)
{
  Datarep *datarep = state;
  int error = MPI_SUCCESS;
  datarep->extent(&datatype, extent, &datarep->state, &error);
  return error;
}

static Datarep *datarep_create(void *on_read, void *on_write, void *on_extent, MPI_Aint state)
{
  Datarep *datarep = sluice_allocate(sizeof *datarep);
  *datarep = (Datarep){on_read, on_write, on_extent, state};
  return datarep;
}

int fortran_register_datarep(const char *name, void *on_read, void *on_write, void *on_extent, MPI_Aint state)
{
  return MPI_Register_datarep(name, converts(on_read) ? read_small : NULL, converts(on_write) ? write_small : NULL,
                              ask_extent, datarep_create(on_read, on_write, on_extent, state));
}

int fortran_register_datarep_c(const char *name, void *on_read, void *on_write, void *on_extent, MPI_Aint state)
{
  return MPI_Register_datarep_c(name, converts(on_read) ? read_large : NULL, converts(on_write) ? write_large : NULL,
                                ask_extent, datarep_create(on_read, on_write, on_extent, state));
}
