/* Groups, communicators, datatypes and operations, on six ranks. */
#include "cases.h"

#include <time.h>

static const MPI_Comm world = MPI_COMM_WORLD;

static void expect_members(MPI_Group group, int count, const int *members)
{
  MPI_Group all;
  int size, translated[6];
  MPI_Comm_group(world, &all);
  MPI_Group_size(group, &size);
  EXPECT(size == count);
  MPI_Group_translate_ranks(group, count, (int[]){0, 1, 2, 3, 4, 5}, all, translated);
  EXPECT(memcmp(translated, members, (size_t)count * sizeof(int)) == 0);
  MPI_Group_free(&all);
}

static void groups(void)
{
  MPI_Group all, odd, some, result;
  MPI_Comm_group(world, &all);
  MPI_Group_range_incl(all, 1, (int[][3]){{5, 0, -2}}, &odd);
  MPI_Group_incl(all, 3, (int[]){4, 1, 3}, &some);
  expect_members(odd, 3, (int[]){5, 3, 1});
  MPI_Group_union(odd, some, &result);
  expect_members(result, 4, (int[]){5, 3, 1, 4});
  MPI_Group_intersection(some, odd, &result);
  expect_members(result, 2, (int[]){1, 3});
  MPI_Group_difference(some, odd, &result);
  expect_members(result, 1, (int[]){4});
  MPI_Group_excl(all, 3, (int[]){4, 0, 2}, &result);
  int comparison, rank;
  MPI_Group_compare(result, odd, &comparison);
  EXPECT(comparison == MPI_SIMILAR);
  MPI_Group_rank(some, &rank);
  EXPECT(rank == ((int[]){MPI_UNDEFINED, 1, MPI_UNDEFINED, 2, 0, MPI_UNDEFINED})[world_rank()]);
  MPI_Group_difference(odd, all, &result);
  EXPECT(result == MPI_GROUP_EMPTY);
}

static void communicators(void)
{
  int me = world_rank(), rank, sum, comparison;
  MPI_Comm split, copy, created;
  MPI_Comm_split(world, me == 5 ? MPI_UNDEFINED : me % 2, -me, &split);
  EXPECT((split == MPI_COMM_NULL) == (me == 5));
  if (me != 5) {
    MPI_Comm_rank(split, &rank);
    MPI_Allreduce(&me, &sum, 1, MPI_INT, MPI_SUM, split);
    EXPECT(rank == (4 - me) / 2 && sum == (me % 2 ? 4 : 6));
    MPI_Comm_free(&split);
  }
  MPI_Comm_dup(world, &copy);
  MPI_Comm_compare(world, copy, &comparison);
  EXPECT(comparison == MPI_CONGRUENT);
  MPI_Send(&me, 1, MPI_INT, me, 0, copy);
  MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, world, &comparison, MPI_STATUS_IGNORE);
  EXPECT(!comparison);
  MPI_Recv(&rank, 1, MPI_INT, me, 0, copy, MPI_STATUS_IGNORE);
  MPI_Group all, pair;
  MPI_Comm_group(copy, &all);
  MPI_Group_incl(all, 2, (int[]){3, 0}, &pair);
  MPI_Comm_create(copy, pair, &created);
  EXPECT((created != MPI_COMM_NULL) == (me == 0 || me == 3));
  MPI_Comm_split_type(world, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &split);
  MPI_Allreduce(&me, &sum, 1, MPI_INT, MPI_SUM, split);
  EXPECT(sum == (me < 4 ? 6 : 9));
}

typedef struct {
  int combiner, integer_count, address_count, type_count;
  int integers[12];
  MPI_Aint addresses[3];
  int picked[6]; /* the ints that one element packs out of 0, 1, 2, ...; -1 ends them */
  MPI_Aint extent;
} Description;

static void expect_type(MPI_Datatype type, Description wanted)
{
  Description found = {0};
  MPI_Datatype types[2];
  MPI_Type_get_envelope(type, &found.integer_count, &found.address_count, &found.type_count, &found.combiner);
  EXPECT(found.combiner == wanted.combiner && found.integer_count == wanted.integer_count);
  EXPECT(found.address_count == wanted.address_count && found.type_count == wanted.type_count);
  MPI_Type_get_contents(type, 12, 3, 2, found.integers, found.addresses, types);
  EXPECT(memcmp(found.integers, wanted.integers, sizeof found.integers) == 0);
  EXPECT(memcmp(found.addresses, wanted.addresses, sizeof found.addresses) == 0);
  EXPECT(!found.type_count || types[0] == MPI_INT);
  MPI_Aint lb;
  MPI_Type_get_extent(type, &lb, &found.extent);
  EXPECT(found.extent == wanted.extent);
  if (!found.type_count)
    return;
  int numbers[16], position = 0;
  for (int i = 0; i < 16; i++)
    numbers[i] = i;
  MPI_Type_commit(&type);
  MPI_Pack(numbers, 1, type, found.picked, sizeof found.picked, &position, world);
  EXPECT(wanted.picked[position / 4] == -1 && memcmp(found.picked, wanted.picked, (size_t)position) == 0);
  MPI_Type_free(&type);
}

static void every_combiner(void)
{
  MPI_Datatype t;
  int integers, addresses, types, combiner;
  MPI_Type_get_envelope(MPI_DOUBLE_INT, &integers, &addresses, &types, &combiner);
  EXPECT(combiner == MPI_COMBINER_NAMED && integers + addresses + types == 0);
  MPI_Type_dup(MPI_INT, &t);
  expect_type(t, (Description){MPI_COMBINER_DUP, 0, 0, 1, {0}, {0}, {0, -1}, 4});
  MPI_Type_contiguous(3, MPI_INT, &t);
  expect_type(t, (Description){MPI_COMBINER_CONTIGUOUS, 1, 0, 1, {3}, {0}, {0, 1, 2, -1}, 12});
  MPI_Type_vector(2, 2, 5, MPI_INT, &t);
  expect_type(t, (Description){MPI_COMBINER_VECTOR, 3, 0, 1, {2, 2, 5}, {0}, {0, 1, 5, 6, -1}, 28});
  MPI_Type_create_hvector(3, 1, 8, MPI_INT, &t);
  expect_type(t, (Description){MPI_COMBINER_HVECTOR, 2, 1, 1, {3, 1}, {8}, {0, 2, 4, -1}, 20});
  MPI_Type_indexed(2, (int[]){1, 2}, (int[]){7, 3}, MPI_INT, &t);
  expect_type(t, (Description){MPI_COMBINER_INDEXED, 5, 0, 1, {2, 1, 2, 7, 3}, {0}, {7, 3, 4, -1}, 20});
  MPI_Type_create_hindexed(2, (int[]){2, 1}, (MPI_Aint[]){4, 20}, MPI_INT, &t);
  expect_type(t, (Description){MPI_COMBINER_HINDEXED, 3, 2, 1, {2, 2, 1}, {4, 20}, {1, 2, 5, -1}, 20});
  MPI_Type_create_indexed_block(2, 2, (int[]){4, 0}, MPI_INT, &t);
  expect_type(t, (Description){MPI_COMBINER_INDEXED_BLOCK, 4, 0, 1, {2, 2, 4, 0}, {0}, {4, 5, 0, 1, -1}, 24});
  MPI_Type_create_hindexed_block(3, 1, (MPI_Aint[]){8, 0, 24}, MPI_INT, &t);
  expect_type(t, (Description){MPI_COMBINER_HINDEXED_BLOCK, 2, 3, 1, {3, 1}, {8, 0, 24}, {2, 0, 6, -1}, 28});
  MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){16, 0}, (MPI_Datatype[]){MPI_INT, MPI_DOUBLE}, &t);
  expect_type(t, (Description){MPI_COMBINER_STRUCT, 3, 2, 2, {2, 1, 1}, {16, 0}, {4, 0, 1, -1}, 24});
  MPI_Type_create_subarray(2, (int[]){3, 4}, (int[]){2, 2}, (int[]){1, 2}, MPI_ORDER_C, MPI_INT, &t);
  expect_type(t, (Description){
                     MPI_COMBINER_SUBARRAY, 8, 0, 1, {2, 3, 4, 2, 2, 1, 2, MPI_ORDER_C}, {0}, {6, 7, 10, 11, -1}, 48});
  MPI_Type_create_darray(2, 1, 1, (int[]){7}, (int[]){MPI_DISTRIBUTE_CYCLIC}, (int[]){2}, (int[]){2}, MPI_ORDER_C,
                         MPI_INT, &t);
  expect_type(t, (Description){MPI_COMBINER_DARRAY,
                               8,
                               0,
                               1,
                               {2, 1, 1, 7, MPI_DISTRIBUTE_CYCLIC, 2, 2, MPI_ORDER_C},
                               {0},
                               {2, 3, 6, -1},
                               28});
  MPI_Type_create_resized(MPI_INT, -4, 12, &t);
  expect_type(t, (Description){MPI_COMBINER_RESIZED, 0, 2, 1, {0}, {-4, 12}, {0, -1}, 12});
  MPI_Type_create_f90_real(10, 20, &t);
  expect_type(t, (Description){MPI_COMBINER_F90_REAL, 2, 0, 0, {10, 20}, {0}, {-1}, 8});
  MPI_Type_create_f90_complex(6, MPI_UNDEFINED, &t);
  expect_type(t, (Description){MPI_COMBINER_F90_COMPLEX, 2, 0, 0, {6, MPI_UNDEFINED}, {0}, {-1}, 8});
  MPI_Type_create_f90_integer(4, &t);
  expect_type(t, (Description){MPI_COMBINER_F90_INTEGER, 1, 0, 0, {4}, {0}, {-1}, 2});
}

static void predefined_operations(void)
{
  static const struct {
    MPI_Op op;
    int result;
  } cases[] = {{MPI_MAX, 6},  {MPI_MIN, 1}, {MPI_SUM, 21}, {MPI_PROD, 720}, {MPI_LAND, 1},
               {MPI_BAND, 0}, {MPI_LOR, 1}, {MPI_BOR, 7},  {MPI_LXOR, 0},   {MPI_BXOR, 7}};
  int mine = world_rank() + 1, result;
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    MPI_Allreduce(&mine, &result, 1, MPI_INT, cases[i].op, world);
    EXPECT(result == cases[i].result);
  }
  static struct {
    double value;
    int index;
  } located[2], best[2];
  for (int i = 0; i < 2; i++) {
    located[i].value = (world_rank() + i) % 3;
    located[i].index = world_rank();
  }
  MPI_Allreduce(located, best, 2, MPI_DOUBLE_INT, MPI_MAXLOC, world);
  EXPECT(best[0].value == 2 && best[0].index == 2 && best[1].index == 1);
  double _Complex rotation = __builtin_complex(0.0, 1.0), product;
  MPI_Allreduce(&rotation, &product, 1, MPI_C_DOUBLE_COMPLEX, MPI_PROD, world);
  EXPECT(product == -1);
}

static int radix; /* each rank's operation must see its own */

static void append_digits(void *in, void *inout, int *count, MPI_Datatype *type)
{
  EXPECT(radix == 10 + world_rank() && *count == 1 && *type == MPI_2INT);
  int *left = in, *right = inout;
  right[0] += left[0] * right[1];
  right[1] *= left[1];
}

/* It runs on a helper while the ranks sleep. */
static void a_users_operation_in_the_background(void)
{
  static int digit[2], number[2];
  radix = 10 + world_rank();
  digit[0] = world_rank() + 1;
  digit[1] = 10;
  MPI_Op op;
  MPI_Request request;
  MPI_Op_create(append_digits, 0, &op);
  MPI_Iallreduce(digit, number, 1, MPI_2INT, op, world, &request);
  MPI_Op_free(&op);
  nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
  int flag;
  MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
  EXPECT(flag && number[0] == 123456);
}

RUN_CASES(CASE(groups), CASE(communicators), CASE(every_combiner), CASE(predefined_operations),
          CASE(a_users_operation_in_the_background))
