/* Virtual topologies and their collectives, on 6 ranks. */
#include "cases.h"

static int has(const int *found, const int *wanted, size_t count)
{
  return !memcmp(found, wanted, count * sizeof(int));
}

#define HAS(found, ...) has(found, (int[]){__VA_ARGS__}, sizeof((int[]){__VA_ARGS__}) / sizeof(int))

static const int *dims_of(int nodes, int count, int second)
{
  static int dims[5];
  memcpy(dims, (int[]){0, second, 0, 0, 0}, sizeof dims);
  MPI_Dims_create(nodes, count, dims);
  return dims;
}

static void dimensions_are_balanced(void)
{
  EXPECT(HAS(dims_of(1, 3, 0), 1, 1, 1));
  EXPECT(HAS(dims_of(72, 2, 0), 9, 8));
  EXPECT(HAS(dims_of(72, 3, 2), 6, 2, 6));
  EXPECT(HAS(dims_of(5040, 3, 0), 21, 16, 15));
  EXPECT(HAS(dims_of(5616, 4, 0), 13, 9, 8, 6));
  EXPECT(HAS(dims_of(98784, 5, 0), 14, 14, 9, 8, 7));
  EXPECT(HAS(dims_of(2147483647, 2, 0), 2147483647, 1));
}

static void grid_has_rows_and_neighbors(void)
{
  MPI_Comm grid, copy, row, point;
  int rank = world_rank(), coords[2], found, source, dest, size;
  MPI_Cart_create(MPI_COMM_WORLD, 2, (int[]){2, 3}, (int[]){0, 1}, 1, &grid);
  MPI_Comm_dup(grid, &copy);
  MPI_Comm_free(&grid);
  MPI_Cart_coords(copy, rank, 2, coords);
  MPI_Cart_rank(copy, (int[]){1, -1}, &found);
  EXPECT(HAS(coords, rank / 3, rank % 3) && found == 5);
  MPI_Cart_shift(copy, 0, 1, &source, &dest);
  EXPECT(rank < 3 ? source == MPI_PROC_NULL && dest == rank + 3 : source == rank - 3 && dest == MPI_PROC_NULL);
  MPI_Cart_sub(copy, (int[]){0, 1}, &row);
  MPI_Cart_shift(row, 0, -4, &source, &dest);
  EXPECT(source == (rank + 1) % 3 && dest == (rank + 2) % 3);
  MPI_Cart_sub(copy, (int[]){0, 0}, &point);
  MPI_Comm_size(point, &size);
  MPI_Cartdim_get(point, &found);
  EXPECT(size == 1 && found == 0);
}

static void directions_stay_apart_in_short_rings(void)
{
  MPI_Comm grid;
  int rank = world_rank(), got[4];
  MPI_Cart_create(MPI_COMM_WORLD, 2, (int[]){2, 1}, (int[]){1, 1}, 0, &grid);
  EXPECT((grid == MPI_COMM_NULL) == (rank >= 2));
  if (rank >= 2)
    return;
  int mine = 10 * rank, other = 10 - mine;
  MPI_Neighbor_alltoall((int[]){mine, mine + 1, mine + 2, mine + 3}, 1, MPI_INT, got, 1, MPI_INT, grid);
  EXPECT(HAS(got, other + 1, other, mine + 3, mine + 2));
}

static void graph_gathers_from_neighbors(void)
{
  MPI_Comm star;
  MPI_Request request;
  int rank = world_rank(), got[5] = {0}, count;
  MPI_Graph_create(MPI_COMM_WORLD, 6, (int[]){5, 6, 7, 8, 9, 10}, (int[]){5, 4, 3, 2, 1, 0, 0, 0, 0, 0}, 0, &star);
  MPI_Graph_neighbors_count(star, 0, &count);
  MPI_Ineighbor_allgather(&(int){rank + 1}, 1, MPI_INT, got, 1, MPI_INT, star, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT(count == 5 && (rank ? HAS(got, 1, 0) : HAS(got, 6, 5, 4, 3, 2)));
}

static void edges_may_be_listed_by_anyone(void)
{
  MPI_Comm chain;
  MPI_Request request;
  int rank = world_rank(), in, out, weighted, source = -1, weight = -1, dest, unused, got = -1;
  MPI_Dist_graph_create(MPI_COMM_WORLD, rank == 3 ? 5 : 0, (int[]){0, 1, 2, 3, 4}, (int[]){1, 1, 1, 1, 1},
                        (int[]){1, 2, 3, 4, 5}, (int[]){10, 20, 30, 40, 50}, MPI_INFO_NULL, 0, &chain);
  MPI_Dist_graph_neighbors_count(chain, &in, &out, &weighted);
  MPI_Dist_graph_neighbors(chain, 1, &source, &weight, 1, &dest, &unused);
  EXPECT(in == (rank > 0) && out == (rank < 5) && weighted && source == rank - 1 && (!in || weight == 10 * rank));
  MPI_Neighbor_alltoallw_init(&rank, (int[]){1}, (MPI_Aint[]){0}, (MPI_Datatype[]){MPI_INT}, &got, (int[]){1},
                              (MPI_Aint[]){0}, (MPI_Datatype[]){MPI_INT}, chain, MPI_INFO_NULL, &request);
  MPI_Start(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
  EXPECT(got == rank - 1);
}

RUN_CASES(CASE(dimensions_are_balanced), CASE(grid_has_rows_and_neighbors), CASE(directions_stay_apart_in_short_rings),
          CASE(graph_gathers_from_neighbors), CASE(edges_may_be_listed_by_anyone))
