/* Intercommunicators, on 5 ranks: the odd ones on one side and the even ones on the other. */
#include "cases.h"

static int is_odd(void) { return world_rank() % 2; }

static MPI_Comm own_side(void)
{
  MPI_Comm side;
  MPI_Comm_split(MPI_COMM_WORLD, is_odd(), 0, &side);
  return side;
}

static MPI_Comm bridge(void)
{
  MPI_Comm side = own_side(), inter;
  MPI_Intercomm_create(side, 1, MPI_COMM_WORLD, is_odd() ? 2 : 3, 9, &inter);
  MPI_Comm_free(&side);
  return inter;
}

/* The sum of the world ranks that a reduction reaches. */
static int sum_over(MPI_Comm comm)
{
  int sum = -1;
  MPI_Allreduce(&(int){world_rank()}, &sum, 1, MPI_INT, MPI_SUM, comm);
  MPI_Comm_free(&comm);
  return sum;
}

static void rooted_collectives_cross(void)
{
  MPI_Comm inter = bridge();
  int rank = world_rank(), root = rank == 3 ? MPI_ROOT : rank == 1 ? MPI_PROC_NULL : 1, value = rank, all[3] = {0};
  MPI_Gather(&rank, 1, MPI_INT, all, 1, MPI_INT, root, inter);
  EXPECT(rank != 3 || (all[1] == 2 && all[2] == 4));
  MPI_Scatterv(all, (int[]){1, 1, 1}, (int[]){2, 1, 0}, MPI_INT, &value, 1, MPI_INT, root, inter);
  EXPECT(value == (is_odd() ? rank : 4 - rank));
  MPI_Reduce(&rank, &value, 1, MPI_INT, MPI_SUM, root, inter);
  MPI_Bcast(&value, 1, MPI_INT, root, inter);
  EXPECT(value == (rank == 1 ? 1 : 6));
}

static void symmetric_collectives_cross(void)
{
  MPI_Comm inter = bridge();
  MPI_Request request;
  int rank = world_rank(), all[6] = {0}, mine[6] = {rank, rank + 10, rank + 20, rank + 30, rank + 40, rank + 50};
  MPI_Iallgather(mine, 1 + is_odd(), MPI_INT, all, 2 - is_odd(), MPI_INT, inter, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT(is_odd() ? all[1] == 2 && all[2] == 4 : all[1] == 11 && all[2] == 3);
  MPI_Alltoall(mine, 1, MPI_INT, all, 1, MPI_INT, inter);
  EXPECT(all[1] == (is_odd() ? 2 : 3) + rank / 2 * 10);
  MPI_Reduce_scatter_block(mine, all, 2 + is_odd(), MPI_INT, MPI_MAX, inter);
  EXPECT(all[0] == (is_odd() ? 4 + rank / 2 * 30 : 3 + rank / 2 * 20));
  MPI_Comm_set_errhandler(inter, MPI_ERRORS_RETURN);
  EXPECT(MPI_Scan(mine, all, 1, MPI_INT, MPI_SUM, inter) == MPI_ERR_COMM);
}

static void intercommunicators_give_others(void)
{
  MPI_Comm inter = bridge(), made;
  MPI_Request request;
  int rank = world_rank(), place;
  MPI_Comm_split(inter, rank / 2, 0, &made);
  EXPECT(rank == 4 ? made == MPI_COMM_NULL : sum_over(made) == (rank ^ 1));
  MPI_Intercomm_merge(inter, !is_odd(), &made);
  MPI_Comm_rank(made, &place);
  EXPECT(place == rank / 2 + (is_odd() ? 0 : 2) && sum_over(made) == 10);
  MPI_Comm_idup(inter, &made, &request);
  MPI_Comm_free(&inter);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT(sum_over(made) == (is_odd() ? 6 : 4));
}

static void groups_alone_make_communicators(void)
{
  MPI_Group world, sides[2];
  MPI_Comm made;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_incl(world, 3, (int[]){4, 0, 2}, &sides[0]);
  MPI_Group_difference(world, sides[0], &sides[1]);
  if (!is_odd()) {
    MPI_Comm_create_group(MPI_COMM_WORLD, sides[0], 0, &made);
    EXPECT(sum_over(made) == 6);
  }
  MPI_Intercomm_create_from_groups(sides[is_odd()], 0, sides[!is_odd()], 0, "both", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL,
                                   &made);
  EXPECT(sum_over(made) == (is_odd() ? 6 : 4));
}

static void ports_connect_by_name(void)
{
  MPI_Comm side = own_side(), inter;
  char port[MPI_MAX_PORT_NAME] = "";
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(side, MPI_ERRORS_RETURN);
  if (world_rank() == 1) {
    MPI_Open_port(MPI_INFO_NULL, port);
    MPI_Publish_name("service", MPI_INFO_NULL, port);
  }
  while (world_rank() == 0 && MPI_Lookup_name("service", MPI_INFO_NULL, port) == MPI_ERR_NAME)
    continue;
  (is_odd() ? MPI_Comm_accept : MPI_Comm_connect)(port, MPI_INFO_NULL, 0, side, &inter);
  EXPECT(sum_over(inter) == (is_odd() ? 6 : 4));
  double start = MPI_Wtime();
  if (!is_odd())
    EXPECT(MPI_Comm_connect(port, MPI_INFO_NULL, 0, side, &inter) == MPI_ERR_PORT && MPI_Wtime() - start > 179);
  MPI_Barrier(MPI_COMM_WORLD);
  if (world_rank() == 1)
    MPI_Close_port(port);
  if (!is_odd())
    EXPECT(MPI_Comm_connect(port, MPI_INFO_NULL, 0, side, &inter) == MPI_ERR_PORT);
}

RUN_CASES(CASE(rooted_collectives_cross), CASE(symmetric_collectives_cross), CASE(intercommunicators_give_others),
          CASE(groups_alone_make_communicators), CASE(ports_connect_by_name))
