#include "smpi/datatype/recipe.h"

#include "smpi/calls/datatypes.h"
#include "smpi/core/call.h"

Assembly recipe_begin(int combiner) { return (Assembly){.type.recipe.combiner = combiner}; }

void recipe_add_integer(Assembly *assembly, int value) { VECTOR_PUSH(assembly->type.recipe.integers, value); }

void recipe_add_count(Assembly *assembly, MPI_Count value)
{
  if (call_current()->info->large)
    VECTOR_PUSH(assembly->type.recipe.large_counts, value);
  else
    recipe_add_integer(assembly, (int)value);
}

void recipe_add_address(Assembly *assembly, MPI_Aint value)
{
  if (call_current()->info->large)
    VECTOR_PUSH(assembly->type.recipe.large_counts, value);
  else
    VECTOR_PUSH(assembly->type.recipe.addresses, value);
}

void recipe_add_type(Assembly *assembly, Datatype *type)
{
  VECTOR_PUSH(assembly->type.recipe.types, datatype_retain(type));
}

void recipe_add_integers(Assembly *assembly, const int *values, MPI_Count count)
{
  for (MPI_Count i = 0; i < count; i++)
    recipe_add_integer(assembly, values[i]);
}

void recipe_add_counts(Assembly *assembly, Counts values, MPI_Count count)
{
  for (MPI_Count i = 0; i < count; i++)
    recipe_add_count(assembly, counts_at(values, i));
}

void recipe_add_addresses(Assembly *assembly, Counts values, MPI_Count count)
{
  for (MPI_Count i = 0; i < count; i++)
    recipe_add_address(assembly, counts_at(values, i));
}

int recipe_finish(Assembly *assembly, MPI_Datatype *handle)
{
  Datatype *type;
  TRY(assembly_finish(assembly, &type));
  *handle = type->object.handle;
  return MPI_SUCCESS;
}

static int refuse_large_counts(const Datatype *type)
{
  return type->recipe.large_counts.count
             ? FAIL(MPI_ERR_TYPE, "the datatype was made with large counts, so it needs the _c form of this call")
             : MPI_SUCCESS;
}

int mpi_type_get_envelope_c(Datatype *datatype, MPI_Count *num_integers, MPI_Count *num_addresses,
                            MPI_Count *num_large_counts, MPI_Count *num_datatypes, int *combiner)
{
  *num_integers = (MPI_Count)datatype->recipe.integers.count;
  *num_addresses = (MPI_Count)datatype->recipe.addresses.count;
  *num_large_counts = (MPI_Count)datatype->recipe.large_counts.count;
  *num_datatypes = (MPI_Count)datatype->recipe.types.count;
  *combiner = datatype->recipe.combiner;
  return MPI_SUCCESS;
}

int mpi_type_get_envelope(Datatype *datatype, int *num_integers, int *num_addresses, int *num_datatypes, int *combiner)
{
  TRY(refuse_large_counts(datatype));
  *num_integers = (int)datatype->recipe.integers.count;
  *num_addresses = (int)datatype->recipe.addresses.count;
  *num_datatypes = (int)datatype->recipe.types.count;
  *combiner = datatype->recipe.combiner;
  return MPI_SUCCESS;
}

int mpi_type_get_contents_c(Datatype *datatype, MPI_Count max_integers, MPI_Count max_addresses,
                            MPI_Count max_large_counts, MPI_Count max_datatypes, int *array_of_integers,
                            MPI_Aint *array_of_addresses, MPI_Count *array_of_large_counts,
                            MPI_Datatype *array_of_datatypes)
{
  const Recipe *recipe = &datatype->recipe;
  if (recipe->combiner == MPI_COMBINER_NAMED)
    return FAIL(MPI_ERR_TYPE, "%s is predefined, so it has no contents", datatype->name);
  if (max_integers < (MPI_Count)recipe->integers.count || max_addresses < (MPI_Count)recipe->addresses.count ||
      max_large_counts < (MPI_Count)recipe->large_counts.count || max_datatypes < (MPI_Count)recipe->types.count)
    return FAIL(MPI_ERR_ARG, "an array is shorter than MPI_Type_get_envelope says that it must be");
  VECTOR_FOR_EACH (value, recipe->integers)
    *array_of_integers++ = *value;
  VECTOR_FOR_EACH (value, recipe->addresses)
    *array_of_addresses++ = *value;
  VECTOR_FOR_EACH (value, recipe->large_counts)
    *array_of_large_counts++ = *value;
  VECTOR_FOR_EACH (type, recipe->types)
    *array_of_datatypes++ = datatype_publish(*type);
  return MPI_SUCCESS;
}

int mpi_type_get_contents(Datatype *datatype, int max_integers, int max_addresses, int max_datatypes,
                          int *array_of_integers, MPI_Aint *array_of_addresses, MPI_Datatype *array_of_datatypes)
{
  MPI_Count none;
  TRY(refuse_large_counts(datatype));
  return mpi_type_get_contents_c(datatype, max_integers, max_addresses, 0, max_datatypes, array_of_integers,
                                 array_of_addresses, &none, array_of_datatypes);
}
