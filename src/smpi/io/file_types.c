#include "smpi/io/file_types.h"

#include "smpi/calls/datatypes.h"

/* The arguments of a recipe that have not been read yet. Each kind has a list, but a _c call keeps its counts and its
 * addresses together in one. */
typedef struct {
  const int *integers;
  const MPI_Aint *addresses;
  const MPI_Count *large; /* NULL unless it was a _c call */
} Arguments;

static const int *take_integers(Arguments *arguments, MPI_Count count)
{
  arguments->integers += count;
  return arguments->integers - count;
}

static Counts take_counts(Arguments *arguments, MPI_Count count)
{
  if (!arguments->large)
    return (Counts){take_integers(arguments, count), false};
  arguments->large += count;
  return (Counts){arguments->large - count, true};
}

/* They are the last of a recipe's numbers. */
static Counts last_addresses(const Arguments *arguments)
{
  return (Counts){arguments->large ? arguments->large : arguments->addresses, true};
}

static int remake_blocks(int combiner, Arguments *arguments, Datatype *old, const MPI_Datatype *all, MPI_Datatype *made)
{
  MPI_Count count = counts_at(take_counts(arguments, 1), 0);
  if (combiner == MPI_COMBINER_CONTIGUOUS)
    return mpi_type_contiguous(count, old, made);
  bool lists_lengths =
      combiner == MPI_COMBINER_INDEXED || combiner == MPI_COMBINER_HINDEXED || combiner == MPI_COMBINER_STRUCT;
  Counts lengths = take_counts(arguments, lists_lengths ? count : 1);
  Counts in_bytes = last_addresses(arguments), in_elements = take_counts(arguments, 0);
  switch (combiner) {
  case MPI_COMBINER_VECTOR: return mpi_type_vector(count, counts_at(lengths, 0), counts_at(in_elements, 0), old, made);
  case MPI_COMBINER_HVECTOR:
    return mpi_type_create_hvector(count, counts_at(lengths, 0), counts_at(in_bytes, 0), old, made);
  case MPI_COMBINER_INDEXED: return mpi_type_indexed(count, lengths, in_elements, old, made);
  case MPI_COMBINER_HINDEXED: return mpi_type_create_hindexed(count, lengths, in_bytes, old, made);
  case MPI_COMBINER_INDEXED_BLOCK:
    return mpi_type_create_indexed_block(count, counts_at(lengths, 0), in_elements, old, made);
  case MPI_COMBINER_HINDEXED_BLOCK:
    return mpi_type_create_hindexed_block(count, counts_at(lengths, 0), in_bytes, old, made);
  default: return mpi_type_create_struct(count, lengths, in_bytes, all, made);
  }
}

static int remake_subarray(Arguments *arguments, Datatype *old, MPI_Datatype *made)
{
  int ndims = *take_integers(arguments, 1);
  Counts sizes = take_counts(arguments, ndims), subsizes = take_counts(arguments, ndims);
  Counts starts = take_counts(arguments, ndims);
  return mpi_type_create_subarray(ndims, sizes, subsizes, starts, *arguments->integers, old, made);
}

static int remake_darray(Arguments *arguments, Datatype *old, MPI_Datatype *made)
{
  const int *head = take_integers(arguments, 3);
  int size = head[0], rank = head[1], ndims = head[2];
  Counts sizes = take_counts(arguments, ndims);
  const int *distribs = take_integers(arguments, ndims), *dargs = take_integers(arguments, ndims);
  const int *psizes = take_integers(arguments, ndims);
  return mpi_type_create_darray(size, rank, ndims, sizes, distribs, dargs, psizes, *arguments->integers, old, made);
}

static int remake(const Recipe *recipe, const MPI_Datatype *ingredients, MPI_Datatype *made)
{
  Arguments arguments = {recipe->integers.items, recipe->addresses.items, recipe->large_counts.items};
  Datatype *old = datatype_find(ingredients[0]);
  Counts bounds = last_addresses(&arguments);
  switch (recipe->combiner) {
  case MPI_COMBINER_DUP: return mpi_type_contiguous(1, old, made);
  case MPI_COMBINER_RESIZED: return mpi_type_create_resized(old, counts_at(bounds, 0), counts_at(bounds, 1), made);
  case MPI_COMBINER_SUBARRAY: return remake_subarray(&arguments, old, made);
  case MPI_COMBINER_DARRAY: return remake_darray(&arguments, old, made);
  default: return remake_blocks(recipe->combiner, &arguments, old, ingredients, made);
  }
}

static int remake_with_ingredients(const Representation *representation, const Recipe *recipe, MPI_Datatype *made)
{
  MPI_Datatype *ingredients = xcalloc(recipe->types.count, sizeof *ingredients);
  size_t ready = 0;
  int error = MPI_SUCCESS;
  for (Datatype *ingredient; ready < recipe->types.count; ready++) {
    error = file_type_create(representation, recipe->types.items[ready], &ingredient);
    if (error)
      break;
    ingredients[ready] = ingredient->object.handle;
  }
  if (!error)
    error = remake(recipe, ingredients, made);
  while (ready)
    datatype_release(datatype_find(ingredients[--ready]));
  free(ingredients);
  return error;
}

int file_type_create(const Representation *representation, Datatype *type, Datatype **result)
{
  MPI_Datatype made;
  int64_t bytes;
  if (!representation_converts(representation) || (type->size == 0 && type->recipe.types.count == 0)) {
    *result = datatype_retain(type);
    return MPI_SUCCESS;
  }
  if (type->recipe.types.count) {
    TRY(remake_with_ingredients(representation, &type->recipe, &made));
  } else {
    TRY(representation_size(representation, type, &bytes));
    TRY(mpi_type_contiguous(bytes, byte_type(), &made));
  }
  *result = datatype_find(made);
  return MPI_SUCCESS;
}
