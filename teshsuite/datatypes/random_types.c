/* Builds seeded random datatypes, and prints the size, bounds and a digest of the packed bytes of each. Built against
 * MPICH, it runs under both libraries, and the two outputs must be the same.
 *
 * Left out are the cases in which MPICH departs from the standard: empty blocks and types, whose displacements it
 * counts in the bounds, and structs with resized members, where it pads the extent and lets any member set a bound. */
#include "expect.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BLOCKS = 4, MOST_DIMS = 3, MEMORY_BYTES = 1 << 18 };

static uint64_t state = 1;

static int between(int least, int most)
{
  state = state * 6364136223846793005U + 1442695040888963407U;
  return least + (int)((state >> 33) % (unsigned)(most - least + 1));
}

static MPI_Datatype random_type(int depth, bool may_resize);

static void release(MPI_Datatype type)
{
  int unused, combiner;
  MPI_Type_get_envelope(type, &unused, &unused, &unused, &combiner);
  if (combiner != MPI_COMBINER_NAMED)
    MPI_Type_free(&type);
}

static MPI_Datatype random_array(MPI_Datatype old)
{
  static const int distributions[] = {MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_NONE};
  int dims = between(1, MOST_DIMS), order = between(0, 1) ? MPI_ORDER_C : MPI_ORDER_FORTRAN, ranks = 1;
  int sizes[MOST_DIMS], parts[MOST_DIMS], starts[MOST_DIMS], ways[MOST_DIMS], blocks[MOST_DIMS], grid[MOST_DIMS];
  for (int i = 0; i < dims; i++) {
    sizes[i] = between(4, 5);
    parts[i] = between(1, sizes[i]);
    starts[i] = between(0, sizes[i] - parts[i]);
    ways[i] = distributions[between(0, 2)];
    blocks[i] = ways[i] == MPI_DISTRIBUTE_CYCLIC ? between(1, 2) : MPI_DISTRIBUTE_DFLT_DARG;
    ranks *= grid[i] = ways[i] == MPI_DISTRIBUTE_NONE ? 1 : between(1, 2);
  }
  MPI_Datatype type;
  if (between(0, 1))
    MPI_Type_create_subarray(dims, sizes, parts, starts, order, old, &type);
  else
    MPI_Type_create_darray(ranks, between(0, ranks - 1), dims, sizes, ways, blocks, grid, order, old, &type);
  return type;
}

static MPI_Datatype random_type(int depth, bool may_resize)
{
  static const MPI_Datatype basics[] = {MPI_CHAR, MPI_SHORT, MPI_INT, MPI_DOUBLE, MPI_C_DOUBLE_COMPLEX};
  if (depth == 0)
    return basics[between(0, 4)];
  int kind = between(0, may_resize ? 9 : 7), count = between(1, MOST_BLOCKS), lengths[MOST_BLOCKS], places[MOST_BLOCKS];
  int members = kind == 7 ? count : 1;
  MPI_Aint addresses[MOST_BLOCKS];
  MPI_Datatype type, old[MOST_BLOCKS];
  for (int i = 0; i < MOST_BLOCKS; i++) {
    lengths[i] = between(1, 3);
    places[i] = between(-4, 8);
    addresses[i] = 8L * between(-8, 16);
    old[i] = i < members ? random_type(between(0, depth - 1), may_resize && kind != 7) : MPI_CHAR;
  }
  switch (kind) {
  case 0: MPI_Type_contiguous(count, old[0], &type); break;
  case 1: MPI_Type_vector(count, lengths[0], places[0], old[0], &type); break;
  case 2: MPI_Type_create_hvector(count, lengths[0], addresses[0], old[0], &type); break;
  case 3: MPI_Type_indexed(count, lengths, places, old[0], &type); break;
  case 4: MPI_Type_create_hindexed(count, lengths, addresses, old[0], &type); break;
  case 5: MPI_Type_create_indexed_block(count, lengths[0], places, old[0], &type); break;
  case 6: MPI_Type_create_hindexed_block(count, lengths[0], addresses, old[0], &type); break;
  case 7: MPI_Type_create_struct(count, lengths, addresses, old, &type); break;
  case 8: MPI_Type_create_resized(old[0], addresses[0], 8L * between(1, 12), &type); break;
  default: type = random_array(old[0]);
  }
  for (int i = 0; i < members; i++)
    release(old[i]);
  return type;
}

static uint64_t digest(const char *bytes, MPI_Aint count)
{
  uint64_t hash = 0;
  for (MPI_Aint i = 0; i < count; i++)
    hash = hash * 0x100000001b3U + (unsigned char)bytes[i];
  return hash;
}

/* Unpacks what was packed, and has a message carry it to another place. */
static void check_round_trip(MPI_Datatype type, const char *packed, int bytes)
{
  static char first[MEMORY_BYTES], second[MEMORY_BYTES], again[MEMORY_BYTES];
  MPI_Unpack(packed, bytes, &(int){0}, first + MEMORY_BYTES / 2, 2, type, MPI_COMM_SELF);
  MPI_Sendrecv(first + MEMORY_BYTES / 2, 2, type, 0, 0, second + MEMORY_BYTES / 2, 2, type, 0, 0, MPI_COMM_SELF,
               MPI_STATUS_IGNORE);
  MPI_Pack(second + MEMORY_BYTES / 2, 2, type, again, bytes, &(int){0}, MPI_COMM_SELF);
  EXPECT(memcmp(packed, again, (size_t)bytes) == 0);
}

static void describe(MPI_Datatype type, const char *memory, char *packed)
{
  MPI_Aint lb, extent, true_lb, true_extent;
  int size, position = 0;
  MPI_Type_commit(&type);
  MPI_Type_size(type, &size);
  MPI_Type_get_extent(type, &lb, &extent);
  MPI_Type_get_true_extent(type, &true_lb, &true_extent);
  if (labs(true_lb) + true_extent + labs(extent) < MEMORY_BYTES / 2 && size < MEMORY_BYTES / 2)
    MPI_Pack(memory + MEMORY_BYTES / 2, 2, type, packed, MEMORY_BYTES, &position, MPI_COMM_SELF);
  if (position)
    check_round_trip(type, packed, position);
  printf("size %d, bounds %ld + %ld, true bounds %ld + %ld, packed %d as %lx\n", size, lb, extent, true_lb, true_extent,
         position, digest(packed, position));
  MPI_Type_free(&type);
}

int main(int argc, char **argv)
{
  static char memory[MEMORY_BYTES], packed[MEMORY_BYTES];
  MPI_Init(&argc, &argv);
  EXPECT(argc == 2);
  for (int i = 0; i < MEMORY_BYTES; i++)
    memory[i] = (char)between(0, 127);
  for (long left = strtol(argv[1], NULL, 10); left > 0; left--)
    describe(random_type(between(1, 4), true), memory, packed);
  return MPI_Finalize();
}
