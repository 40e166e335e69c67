/* Datatypes for Fortran's kinds of number, as gfortran chooses them. */
#include "smpi/calls/datatypes.h"
#include "smpi/datatype/recipe.h"

#include <string.h>

typedef struct {
  int precision, range;
  MPI_Datatype real, complex;
} RealKind;

static const RealKind real_kinds[] = {
    {6, 37, MPI_REAL4, MPI_COMPLEX8},
    {15, 307, MPI_REAL8, MPI_COMPLEX16},
    {18, 4931, MPI_LONG_DOUBLE, MPI_C_LONG_DOUBLE_COMPLEX},
    {33, 4931, MPI_REAL16, MPI_COMPLEX32},
};

static const struct {
  int range;
  MPI_Datatype type;
} integer_kinds[] = {{2, MPI_INTEGER1}, {4, MPI_INTEGER2}, {9, MPI_INTEGER4}, {18, MPI_INTEGER8}};

/* These count as predefined: the same arguments give the same type, which is never freed. */
static int find_or_create(int combiner, const int *arguments, int count, MPI_Datatype model, MPI_Datatype *newtype)
{
  static VECTOR(Datatype *) made;
  VECTOR_FOR_EACH (type, made) {
    const Recipe *recipe = &(*type)->recipe;
    if (recipe->combiner == combiner && memcmp(recipe->integers.items, arguments, (size_t)count * sizeof(int)) == 0) {
      *newtype = (*type)->object.handle;
      return MPI_SUCCESS;
    }
  }
  Assembly assembly = recipe_begin(combiner);
  recipe_add_integers(&assembly, arguments, count);
  assembly_add(&assembly, datatype_find(model), 0, 1, 1, 0);
  assembly.type.committed = true;
  TRY(recipe_finish(&assembly, newtype));
  VECTOR_PUSH(made, datatype_find(*newtype));
  VECTOR_LAST(made)->object.references = 0;
  return MPI_SUCCESS;
}

static int create_real(int combiner, int p, int r, MPI_Datatype *newtype)
{
  for (const RealKind *kind = real_kinds; kind < real_kinds + LENGTH(real_kinds); kind++)
    if (p <= kind->precision && r <= kind->range && (p != MPI_UNDEFINED || r != MPI_UNDEFINED))
      return find_or_create(combiner, (int[]){p, r}, 2, combiner == MPI_COMBINER_F90_REAL ? kind->real : kind->complex,
                            newtype);
  return FAIL(MPI_ERR_ARG, "no kind of real has precision %d and range %d", p, r);
}

int mpi_type_create_f90_real(int p, int r, MPI_Datatype *newtype)
{
  return create_real(MPI_COMBINER_F90_REAL, p, r, newtype);
}

int mpi_type_create_f90_complex(int p, int r, MPI_Datatype *newtype)
{
  return create_real(MPI_COMBINER_F90_COMPLEX, p, r, newtype);
}

int mpi_type_create_f90_integer(int r, MPI_Datatype *newtype)
{
  for (size_t i = 0; i < LENGTH(integer_kinds); i++)
    if (r <= integer_kinds[i].range)
      return find_or_create(MPI_COMBINER_F90_INTEGER, &r, 1, integer_kinds[i].type, newtype);
  return FAIL(MPI_ERR_ARG, "no kind of integer has range %d", r);
}

int mpi_type_match_size(int typeclass, int size, MPI_Datatype *datatype)
{
  static const MPI_Datatype candidates[][4] = {
      [MPI_TYPECLASS_REAL] = {MPI_REAL4, MPI_REAL8, MPI_REAL16},
      [MPI_TYPECLASS_INTEGER] = {MPI_INTEGER1, MPI_INTEGER2, MPI_INTEGER4, MPI_INTEGER8},
      [MPI_TYPECLASS_COMPLEX] = {MPI_COMPLEX8, MPI_COMPLEX16, MPI_COMPLEX32},
  };
  for (size_t i = 0; (unsigned)typeclass < LENGTH(candidates) && i < LENGTH(candidates[0]); i++) {
    const Datatype *type = datatype_find(candidates[typeclass][i]);
    if (type && type->size == size) {
      *datatype = type->object.handle;
      return MPI_SUCCESS;
    }
  }
  return FAIL(MPI_ERR_ARG, "no type of class %d has %d bytes", typeclass, size);
}
