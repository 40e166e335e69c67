/* The constructors that pick part of a multidimensional array. */
#include "smpi/calls/datatypes.h"
#include "smpi/datatype/recipe.h"

/* The indices that are picked along one dimension: blocks of `length`, `period` apart, from `start` up to `end`. */
typedef struct {
  MPI_Count size, start, end, length, period;
} Selection;

static void add_selection(Assembly *assembly, Datatype *inner, Selection picked)
{
  MPI_Count reach = GREATER(picked.end - picked.start, 0);
  MPI_Count blocks = reach < picked.length ? 0 : (reach - picked.length) / picked.period + 1;
  MPI_Count rest = picked.start + blocks * picked.period;
  assembly_add(assembly, inner, assembly_product(assembly, picked.start, inner->extent), picked.length, blocks,
               assembly_product(assembly, picked.period, inner->extent));
  if (rest < picked.end)
    assembly_add(assembly, inner, assembly_product(assembly, rest, inner->extent), picked.end - rest, 1, 0);
  assembly_resize(assembly, 0, assembly_product(assembly, picked.size, inner->extent));
}

/* Builds a type for each dimension over that of the faster ones; the slowest goes into `assembly`. */
static int finish_array(Assembly *assembly, const Selection *selections, int ndims, int order, Datatype *oldtype,
                        MPI_Datatype *newtype)
{
  Datatype *inner = datatype_retain(oldtype);
  for (int i = 0; i < ndims - 1; i++) {
    Assembly slice = {0};
    Datatype *outer;
    add_selection(&slice, inner, selections[order == MPI_ORDER_C ? ndims - 1 - i : i]);
    if (assembly_finish(&slice, &outer) != MPI_SUCCESS) {
      assembly->overflowed = true;
      break;
    }
    datatype_release(inner);
    inner = outer;
  }
  add_selection(assembly, inner, selections[order == MPI_ORDER_C ? 0 : ndims - 1]);
  datatype_release(inner);
  recipe_add_integer(assembly, order);
  recipe_add_type(assembly, oldtype);
  return recipe_finish(assembly, newtype);
}

static int check_shape(int ndims, int order)
{
  if (ndims < 1)
    return FAIL(MPI_ERR_DIMS, "ndims is %d, and must be at least 1", ndims);
  if (order != MPI_ORDER_C && order != MPI_ORDER_FORTRAN)
    return FAIL(MPI_ERR_ARG, "the order is neither MPI_ORDER_C nor MPI_ORDER_FORTRAN");
  return MPI_SUCCESS;
}

static int select_range(MPI_Count size, MPI_Count length, MPI_Count start, Selection *selection)
{
  if (size < 1 || length < 0 || start < 0 || length > size - start)
    return FAIL(MPI_ERR_ARG, "%ld elements from index %ld do not lie in a dimension of %ld", length, start, size);
  *selection = (Selection){size, start, start + length, GREATER(length, 1), size};
  return MPI_SUCCESS;
}

int mpi_type_create_subarray(int ndims, Counts array_of_sizes, Counts array_of_subsizes, Counts array_of_starts,
                             int order, Datatype *oldtype, MPI_Datatype *newtype)
{
  TRY(check_shape(ndims, order));
  Selection *selections = xcalloc((size_t)ndims, sizeof *selections);
  int error = MPI_SUCCESS;
  for (int d = 0; d < ndims && !error; d++)
    error = select_range(counts_at(array_of_sizes, d), counts_at(array_of_subsizes, d), counts_at(array_of_starts, d),
                         &selections[d]);
  if (!error) {
    Assembly assembly = recipe_begin(MPI_COMBINER_SUBARRAY);
    recipe_add_integer(&assembly, ndims);
    recipe_add_counts(&assembly, array_of_sizes, ndims);
    recipe_add_counts(&assembly, array_of_subsizes, ndims);
    recipe_add_counts(&assembly, array_of_starts, ndims);
    error = finish_array(&assembly, selections, ndims, order, oldtype, newtype);
  }
  free(selections);
  return error;
}

static int select_share(MPI_Count size, int distribution, int argument, int processes, int coordinate,
                        Selection *selection)
{
  bool by_default = argument == MPI_DISTRIBUTE_DFLT_DARG;
  MPI_Count length = size;
  if (distribution == MPI_DISTRIBUTE_BLOCK)
    length = by_default ? (size + processes - 1) / processes : argument;
  else if (distribution == MPI_DISTRIBUTE_CYCLIC)
    length = by_default ? 1 : argument;
  else if (distribution != MPI_DISTRIBUTE_NONE || processes != 1)
    return FAIL(MPI_ERR_ARG, "a dimension over %d processes has the distribution %d", processes, distribution);
  if (size < 1 || length < 1 || (distribution == MPI_DISTRIBUTE_BLOCK && length * processes < size))
    return FAIL(MPI_ERR_ARG, "blocks of %ld on %d processes do not cover a dimension of %ld", length, processes, size);
  *selection = (Selection){size, coordinate * length, size, length, processes * length};
  return MPI_SUCCESS;
}

static int check_grid(int size, int rank, int ndims, const int *processes)
{
  double product = 1;
  for (int d = 0; d < ndims; d++)
    product *= GREATER(processes[d], 0);
  if (product != size)
    return FAIL(MPI_ERR_ARG, "the process grid has %.0f places for %d processes", product, size);
  return rank < 0 || rank >= size ? FAIL(MPI_ERR_RANK, "rank %d is not among %d processes", rank, size) : MPI_SUCCESS;
}

int mpi_type_create_darray(int size, int rank, int ndims, Counts array_of_gsizes, const int *array_of_distribs,
                           const int *array_of_dargs, const int *array_of_psizes, int order, Datatype *oldtype,
                           MPI_Datatype *newtype)
{
  TRY(check_shape(ndims, order));
  TRY(check_grid(size, rank, ndims, array_of_psizes));
  Selection *selections = xcalloc((size_t)ndims, sizeof *selections);
  int error = MPI_SUCCESS;
  for (int d = ndims - 1, rest = rank; d >= 0 && !error; rest /= array_of_psizes[d--])
    error = select_share(counts_at(array_of_gsizes, d), array_of_distribs[d], array_of_dargs[d], array_of_psizes[d],
                         rest % array_of_psizes[d], &selections[d]);
  if (!error) {
    Assembly assembly = recipe_begin(MPI_COMBINER_DARRAY);
    recipe_add_integers(&assembly, (int[]){size, rank, ndims}, 3);
    recipe_add_counts(&assembly, array_of_gsizes, ndims);
    recipe_add_integers(&assembly, array_of_distribs, ndims);
    recipe_add_integers(&assembly, array_of_dargs, ndims);
    recipe_add_integers(&assembly, array_of_psizes, ndims);
    error = finish_array(&assembly, selections, ndims, order, oldtype, newtype);
  }
  free(selections);
  return error;
}
