/* What one-sided calls do. It needs at least three ranks, and two of them on one host. */
#include "cases.h"

#include <stdint.h>
#include <stdlib.h>

enum { CELLS = 1000 };

/* In globals, so each rank's window is swapped out while the others run. */
static int cells[CELLS], source[CELLS], fetched[CELLS];

static int next(void) { return (world_rank() + 1) % world_size(); }
static int previous(void) { return (world_rank() + world_size() - 1) % world_size(); }

static MPI_Win window_on_cells(void)
{
  MPI_Win win;
  memset(cells, 0, sizeof cells);
  for (int i = 0; i < CELLS; i++)
    source[i] = world_rank() * CELLS + i;
  MPI_Win_create(cells, sizeof cells, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  return win;
}

static MPI_Group group_of(int rank)
{
  MPI_Group world, one;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_incl(world, 1, &rank, &one);
  MPI_Group_free(&world);
  return one;
}

static void fence_moves_strided_data(void)
{
  MPI_Win win = window_on_cells();
  MPI_Datatype odd;
  MPI_Type_vector(CELLS / 2, 1, 2, MPI_INT, &odd);
  MPI_Type_commit(&odd);
  MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
  MPI_Put(source, CELLS / 2, MPI_INT, next(), 1, 1, odd, win);
  MPI_Win_fence(0, win);
  MPI_Get_c(fetched, 1, odd, next(), 1, 1, odd, win);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
  for (int i = 0; i < CELLS; i += 2)
    EXPECT(cells[i] == 0 && cells[i + 1] == previous() * CELLS + i / 2 && fetched[i] == source[i / 2]);
  MPI_Type_free(&odd);
  MPI_Win_free(&win);
  EXPECT(win == MPI_WIN_NULL);
}

static void start_waits_for_post(void)
{
  MPI_Win win = window_on_cells();
  MPI_Group from = group_of(previous()), to = group_of(next());
  for (int round = 1, done; round <= 3; round++) {
    cells[0] = 100 * round;
    MPI_Win_post(from, 0, win);
    MPI_Win_start(to, 0, win);
    MPI_Accumulate(source, CELLS, MPI_INT, next(), 0, CELLS, MPI_INT, MPI_SUM, win);
    MPI_Win_complete(win);
    do
      MPI_Win_test(win, &done);
    while (!done);
    EXPECT(cells[0] == 100 * round + previous() * CELLS && cells[1] == round * (previous() * CELLS + 1));
  }
  MPI_Group_free(&from);
  MPI_Group_free(&to);
  MPI_Win_free(&win);
}

/* Even ranks use exclusive locks, and odd ones keep looking under a lock of all for a state in between. */
static void locks_exclude(void)
{
  enum { ROUNDS = 20 };
  MPI_Win win = window_on_cells();
  for (int round = 0, pair[2]; round < ROUNDS; round++) {
    if (world_rank() % 2)
      MPI_Win_lock_all(0, win);
    else
      MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win);
    MPI_Get(pair, 2, MPI_INT, 1, 0, 2, MPI_INT, win);
    MPI_Win_flush(1, win);
    EXPECT(pair[0]++ == pair[1]++);
    for (int i = 0; i < 2 && world_rank() % 2 == 0; i++) {
      MPI_Put(&pair[i], 1, MPI_INT, 1, i, 1, MPI_INT, win);
      MPI_Win_flush(1, win);
    }
    if (world_rank() % 2)
      MPI_Win_unlock_all(win);
    else
      MPI_Win_unlock(1, win);
  }
  MPI_Win_free(&win);
  EXPECT(cells[0] == (world_rank() == 1 ? ROUNDS * ((world_size() + 1) / 2) : 0));
}

static void small_update_does_not_overtake(void)
{
  MPI_Win win = window_on_cells();
  MPI_Datatype all;
  int last = -1, seen;
  MPI_Type_contiguous(CELLS, MPI_INT, &all);
  MPI_Type_commit(&all);
  MPI_Win_lock(MPI_LOCK_SHARED, next(), 0, win);
  MPI_Accumulate(source, 1, all, next(), 0, 1, all, MPI_REPLACE, win);
  MPI_Type_free(&all);
  MPI_Fetch_and_op(&last, &seen, MPI_INT, next(), 5, MPI_REPLACE, win);
  MPI_Win_unlock(next(), win);
  MPI_Win_free(&win);
  EXPECT(seen == source[5] && cells[5] == -1 && cells[6] == previous() * CELLS + 6);
}

static void local_completion_frees_the_buffer(void)
{
  MPI_Win win = window_on_cells();
  MPI_Request request;
  MPI_Win_lock_all(MPI_MODE_NOCHECK, win);
  MPI_Put(source, 1, MPI_INT, next(), 0, 1, MPI_INT, win);
  MPI_Put(source + 1, 499, MPI_INT, next(), 1, 499, MPI_INT, win);
  MPI_Win_flush_local_all(win);
  memset(source, 0, 500 * sizeof(int));
  MPI_Rput(source + 500, 500, MPI_INT, next(), 500, 500, MPI_INT, win, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  memset(source, 0, sizeof source);
  MPI_Win_flush(next(), win);
  MPI_Rget_accumulate(NULL, 0, MPI_DATATYPE_NULL, fetched, CELLS, MPI_INT, next(), 0, CELLS, MPI_INT, MPI_NO_OP, win,
                      &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  for (int i = 0; i < CELLS; i++)
    EXPECT(fetched[i] == world_rank() * CELLS + i);
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
}

static void pairs_accumulate(void)
{
  static struct {
    double value;
    int rank;
  } best[3], mine[3];
  MPI_Win win;
  for (int i = 0; i < 3; i++) {
    mine[i].value = world_rank() == i ? 2 : 1;
    mine[i].rank = world_rank();
  }
  MPI_Win_create(best, sizeof best, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win);
  MPI_Accumulate(mine, 3, MPI_DOUBLE_INT, 0, 0, 3, MPI_DOUBLE_INT, MPI_MAXLOC, win);
  MPI_Win_unlock(0, win);
  MPI_Win_free(&win);
  for (int i = 0; i < 3 && world_rank() == 0; i++)
    EXPECT(best[i].value == 2 && best[i].rank == i);
}

static int look(int way, MPI_Win win)
{
  int value;
  MPI_Request request;
  if (way == 0) {
    MPI_Win_sync(win);
    return ((volatile int *)cells)[way];
  }
  if (way == 1) {
    MPI_Fetch_and_op(NULL, &value, MPI_INT, world_rank(), way, MPI_NO_OP, win);
    MPI_Win_flush(world_rank(), win);
  } else {
    MPI_Rget(&value, 1, MPI_INT, world_rank(), way, 1, MPI_INT, win, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  return value;
}

static void spinning_makes_progress(void)
{
  MPI_Win win = window_on_cells();
  MPI_Win_lock_all(0, win);
  for (int way = 0, one = 1; way < 3; way++) {
    while (world_rank() != 0 && !look(way, win))
      continue;
    MPI_Accumulate(&one, 1, MPI_INT, next(), way, 1, MPI_INT, MPI_SUM, win);
    while (!look(way, win))
      continue;
  }
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
  EXPECT(cells[0] == 1 && cells[1] == 1 && cells[2] == 1);
}

static void compare_and_swap_takes_turns(void)
{
  MPI_Win win = window_on_cells();
  int turn = world_size() - 1 - world_rank(), after = turn + 1, seen;
  MPI_Win_lock_all(0, win);
  do {
    MPI_Compare_and_swap(&after, &turn, &seen, MPI_INT, 0, 0, win);
    MPI_Win_flush_local(0, win);
    EXPECT(seen <= turn);
  } while (seen != turn);
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
  EXPECT(cells[0] == (world_rank() == 0 ? world_size() : 0));
}

static void dynamic_windows_check_their_regions(void)
{
  MPI_Win win;
  MPI_Aint mine, theirs;
  MPI_Datatype ends;
  int *memory = calloc(3, sizeof(int)), values[3] = {7, 8, 9};
  MPI_Type_vector(2, 1, 2, MPI_INT, &ends);
  MPI_Type_commit(&ends);
  MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
  EXPECT(MPI_Win_attach(win, memory, sizeof(int)) == 0 && MPI_Win_attach(win, memory + 2, sizeof(int)) == 0);
  EXPECT(MPI_Win_attach(win, memory + 1, 2 * sizeof(int)) == MPI_ERR_RMA_ATTACH);
  MPI_Get_address(memory, &mine);
  MPI_Sendrecv(&mine, 1, MPI_AINT, previous(), 0, &theirs, 1, MPI_AINT, next(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Win_fence(0, win);
  EXPECT(MPI_Put(values, 3, MPI_INT, next(), theirs, 3, MPI_INT, win) == MPI_ERR_RMA_RANGE);
  EXPECT(MPI_Put(values, 2, MPI_INT, next(), theirs, 1, ends, win) == MPI_SUCCESS);
  MPI_Win_fence(0, win);
  EXPECT(memory[0] == 7 && memory[1] == 0 && memory[2] == 8);
  EXPECT(MPI_Win_detach(win, memory) == MPI_SUCCESS);
  EXPECT(MPI_Win_detach(win, memory) == MPI_ERR_RMA_ATTACH);
  MPI_Win_free(&win);
  MPI_Type_free(&ends);
  free(memory);
}

static void shared_windows_are_one_block(void)
{
  MPI_Comm node;
  MPI_Info apart;
  MPI_Win win;
  MPI_Aint bytes;
  int rank, size, unit, *mine, *first;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &rank);
  MPI_Comm_size(node, &size);
  MPI_Win_allocate_shared(rank ? sizeof(int) : 0, sizeof(int), MPI_INFO_NULL, node, &mine, &win);
  MPI_Win_shared_query(win, MPI_PROC_NULL, &bytes, &unit, &first);
  EXPECT((size_t)bytes == (size > 1 ? sizeof(int) : 0) && unit == sizeof(int) && (!rank || mine == first + rank - 1));
  MPI_Win_lock_all(0, win);
  if (rank)
    *mine = rank;
  for (int other = 1; other < size; other++)
    while (((volatile int *)first)[other - 1] != other)
      MPI_Win_sync(win);
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
  MPI_Info_create(&apart);
  MPI_Info_set(apart, "alloc_shared_noncontig", "true");
  MPI_Win_allocate_shared(rank, 1, apart, node, &mine, &win);
  EXPECT((mine == NULL) == (rank == 0));
  MPI_Info_free(&apart);
  MPI_Win_free(&win);
  MPI_Comm_free(&node);
}

static void properties_are_reported(void)
{
  MPI_Info info;
  MPI_Win win;
  MPI_Aint *size;
  char *base, text[MPI_MAX_OBJECT_NAME];
  int *number, flag;
  MPI_Info_create(&info);
  MPI_Info_set(info, "mpi_minimum_memory_alignment", "4096");
  MPI_Info_set(info, "no_locks", "true");
  MPI_Win_allocate(24, 8, info, MPI_COMM_WORLD, &base, &win);
  MPI_Info_free(&info);
  EXPECT((uintptr_t)base % 4096 == 0);
  MPI_Win_get_attr(win, MPI_WIN_SIZE, &size, &flag);
  EXPECT(flag && *size == 24);
  MPI_Win_get_attr(win, MPI_WIN_DISP_UNIT, &number, &flag);
  EXPECT(flag && *number == 8);
  MPI_Win_get_attr(win, MPI_WIN_CREATE_FLAVOR, &number, &flag);
  EXPECT(flag && *number == MPI_WIN_FLAVOR_ALLOCATE);
  MPI_Win_get_info(win, &info);
  MPI_Info_get(info, "no_locks", sizeof text - 1, text, &flag);
  EXPECT(flag && strcmp(text, "true") == 0);
  MPI_Info_free(&info);
  MPI_Win_set_name(win, "halo");
  MPI_Win_get_name(win, text, &flag);
  EXPECT(strcmp(text, "halo") == 0);
  MPI_Win_free(&win);
}

static void misuse_is_refused(void)
{
  MPI_Win win = window_on_cells();
  double real = 0;
  MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
  EXPECT(MPI_Put(source, 1, MPI_INT, 0, 0, 1, MPI_INT, win) == MPI_ERR_RMA_SYNC);
  EXPECT(MPI_Win_unlock(0, win) == MPI_ERR_RMA_SYNC && MPI_Win_flush_all(win) == MPI_ERR_RMA_SYNC);
  EXPECT(MPI_Win_complete(win) == MPI_ERR_RMA_SYNC && MPI_Win_wait(win) == MPI_ERR_RMA_SYNC);
  EXPECT(MPI_Win_lock(0, 0, 0, win) == MPI_ERR_LOCKTYPE && MPI_Win_fence(1, win) == MPI_ERR_ASSERT);
  EXPECT(MPI_Win_attach(win, &real, 1) == MPI_ERR_RMA_FLAVOR);
  MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win);
  EXPECT(MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win) == MPI_ERR_RMA_SYNC);
  EXPECT(MPI_Win_fence(0, win) == MPI_ERR_RMA_SYNC && MPI_Win_free(&win) == MPI_ERR_RMA_SYNC);
  EXPECT(MPI_Put(source, 1, MPI_INT, 1, 0, 1, MPI_INT, win) == MPI_ERR_RMA_SYNC);
  EXPECT(MPI_Put(source, 1, MPI_INT, world_size(), 0, 1, MPI_INT, win) == MPI_ERR_RANK);
  EXPECT(MPI_Put(source, 2, MPI_INT, 0, CELLS - 1, 2, MPI_INT, win) == MPI_ERR_RMA_RANGE);
  EXPECT(MPI_Put(source, 1, MPI_INT, 0, INT64_MAX, 1, MPI_INT, win) == MPI_ERR_RMA_RANGE);
  EXPECT(MPI_Put(source, 1, MPI_INT, 0, -1, 1, MPI_INT, win) == MPI_ERR_DISP);
  EXPECT(MPI_Put(source, 2, MPI_INT, 0, 0, 1, MPI_INT, win) == MPI_ERR_TRUNCATE);
  EXPECT(MPI_Get(fetched, 1, MPI_INT, 0, 0, 2, MPI_INT, win) == MPI_ERR_TRUNCATE);
  EXPECT(MPI_Accumulate(source, 1, MPI_INT, 0, 0, 1, MPI_FLOAT, MPI_SUM, win) == MPI_ERR_TYPE);
  EXPECT(MPI_Accumulate(source, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_NO_OP, win) == MPI_ERR_OP);
  EXPECT(MPI_Compare_and_swap(&real, &real, fetched, MPI_DOUBLE, 0, 0, win) == MPI_ERR_TYPE);
  MPI_Win_unlock(0, win);
  EXPECT(MPI_Win_free(&win) == MPI_SUCCESS && cells[0] == 0 && cells[CELLS - 1] == 0);
}

RUN_CASES(CASE(fence_moves_strided_data), CASE(start_waits_for_post), CASE(locks_exclude),
          CASE(small_update_does_not_overtake), CASE(local_completion_frees_the_buffer), CASE(pairs_accumulate),
          CASE(spinning_makes_progress), CASE(compare_and_swap_takes_turns), CASE(dynamic_windows_check_their_regions),
          CASE(shared_windows_are_one_block), CASE(properties_are_reported), CASE(misuse_is_refused))
