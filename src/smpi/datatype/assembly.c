#include "smpi/datatype/assembly.h"

/* Types are walked recursively, also on the small stacks of helper actors. */
enum { MOST_DEPTH = 1024 };

MPI_Aint assembly_product(Assembly *assembly, MPI_Aint a, MPI_Aint b)
{
  MPI_Aint product;
  assembly->overflowed |= __builtin_mul_overflow(a, b, &product);
  return product;
}

static MPI_Aint sum(Assembly *assembly, MPI_Aint a, MPI_Aint b)
{
  MPI_Aint result;
  assembly->overflowed |= __builtin_add_overflow(a, b, &result);
  return result;
}

/* A marked bound outranks every bound that is not. */
static void widen_bounds(Assembly *assembly, const Datatype *old, MPI_Aint low, MPI_Aint high)
{
  Datatype *type = &assembly->type;
  Interval *bounds = &assembly->bounds;
  if (!bounds->known || old->lb_marked > type->lb_marked || (old->lb_marked == type->lb_marked && low < bounds->low))
    bounds->low = low;
  if (!bounds->known || old->ub_marked > type->ub_marked || (old->ub_marked == type->ub_marked && high > bounds->high))
    bounds->high = high;
  bounds->known = true;
  type->lb_marked |= old->lb_marked;
  type->ub_marked |= old->ub_marked;
}

static void widen(Interval *interval, MPI_Aint low, MPI_Aint high)
{
  *interval = interval->known ? (Interval){LESSER(interval->low, low), GREATER(interval->high, high), true}
                              : (Interval){low, high, true};
}

static void add_to_signature(Assembly *assembly, Datatype *old, MPI_Count count)
{
  Datatype *type = &assembly->type;
  assembly->mixed |= !old->basic || (type->basic && type->basic != old->basic);
  type->basic = old->basic;
  type->elements += count * old->elements;
  if (type->signature.count && VECTOR_LAST(type->signature).type == old)
    VECTOR_LAST(type->signature).count += count;
  else
    VECTOR_PUSH(type->signature, (SignaturePart){datatype_retain(old), count});
}

void assembly_add(Assembly *assembly, Datatype *old, MPI_Aint displacement, MPI_Count length, MPI_Count repeats,
                  MPI_Aint stride)
{
  Datatype *type = &assembly->type;
  type->depth = GREATER(type->depth, old->depth + 1);
  if (length == 0 || repeats == 0)
    return;
  /* The lowest and the highest place at which an element starts. */
  MPI_Aint along = assembly_product(assembly, length - 1, old->extent);
  MPI_Aint across = assembly_product(assembly, repeats - 1, stride);
  MPI_Aint first = sum(assembly, displacement, sum(assembly, LESSER(along, 0), LESSER(across, 0)));
  MPI_Aint last = sum(assembly, displacement, sum(assembly, GREATER(along, 0), GREATER(across, 0)));
  MPI_Count count = assembly_product(assembly, length, repeats);
  type->size = sum(assembly, type->size, assembly_product(assembly, count, old->size));
  widen_bounds(assembly, old, sum(assembly, first, old->lb), sum(assembly, last, old->lb + old->extent));
  if (old->size == 0 || assembly->overflowed)
    return;
  widen(&assembly->true_bounds, sum(assembly, first, old->true_lb),
        sum(assembly, last, old->true_lb + old->true_extent));
  type->alignment = GREATER(type->alignment, old->alignment);
  add_to_signature(assembly, old, count);

  Run block = run_repeat(old->element, length, old->extent), blocks = run_repeat(block, repeats, stride);
  run_release(block);
  blocks.offset += displacement;
  runs_append(&assembly->runs, blocks);
}

void assembly_pad(Assembly *assembly)
{
  MPI_Aint alignment = assembly->type.alignment, extent = assembly->bounds.high - assembly->bounds.low;
  if (!assembly->type.ub_marked && alignment > 0 && extent % alignment > 0)
    assembly->bounds.high += alignment - extent % alignment;
}

void assembly_resize(Assembly *assembly, MPI_Aint lb, MPI_Aint extent)
{
  assembly->bounds = (Interval){lb, sum(assembly, lb, extent), true};
  assembly->type.lb_marked = assembly->type.ub_marked = true;
}

int assembly_finish(Assembly *assembly, Datatype **result)
{
  Datatype *type = xmemdup(&assembly->type, sizeof *type);
  type->element = runs_finish(&assembly->runs);
  type->lb = assembly->bounds.low;
  type->true_lb = assembly->true_bounds.low;
  assembly->overflowed |= __builtin_sub_overflow(assembly->bounds.high, type->lb, &type->extent) ||
                          __builtin_sub_overflow(assembly->true_bounds.high, type->true_lb, &type->true_extent);
  type->dense = run_is_contiguous(type->element) && type->extent == type->size;
  if (assembly->mixed)
    type->basic = NULL;
  if (assembly->overflowed || type->depth > MOST_DEPTH) {
    datatype_destroy(type);
    return assembly->overflowed ? FAIL(MPI_ERR_ARG, "the datatype's size or extent does not fit in 64 bits")
                                : FAIL(MPI_ERR_TYPE, "the datatype is nested deeper than the limit of %d", MOST_DEPTH);
  }
  object_register(&type->object, OBJECT_DATATYPE);
  *result = type;
  return MPI_SUCCESS;
}
