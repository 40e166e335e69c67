/* Active-target synchronization: fences, and post, start, complete and wait. */
#include "base/pool.h"
#include "smpi/calls/collectives.h"
#include "smpi/calls/one_sided.h"
#include "smpi/core/poll.h"
#include "smpi/rma/channel.h"

#include <math.h>

typedef struct {
  Win *origin;
  int target;
} Post;

int mpi_win_fence(int assert, Win *win)
{
  TRY(win_check_assertion(assert, MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED));
  if (win->epoch != EPOCH_FENCE)
    TRY(win_check_idle(win));
  channels_await(win, COMPLETE_AT_TARGET);
  TRY(mpi_barrier(win->comm, (Launch){0}));
  win->epoch = assert &MPI_MODE_NOSUCCEED ? EPOCH_NONE : EPOCH_AFTER_FENCE;
  return MPI_SUCCESS;
}

static int rank_in_window(const Win *win, const Group *group, int index)
{
  return group_rank_of(win->comm->group, group_member_at(group, index));
}

static int check_group(const Win *win, const Group *group)
{
  for (int i = 0; i < group->size; i++)
    if (rank_in_window(win, group, i) == MPI_UNDEFINED)
      return FAIL(MPI_ERR_GROUP, "rank %d of the group is not in the window", i);
  return MPI_SUCCESS;
}

static void receive_post(void *argument)
{
  Post *post = argument;
  Win *origin = post->origin;
  if (origin->comm) { /* an erroneous program may have freed it */
    channel_open(origin, post->target)->posts++;
    rank_notify(origin->owner);
  }
  window_release(origin->window);
  pool_give(post, sizeof *post);
}

int mpi_win_post(Group *group, int assert, Win *win)
{
  TRY(win_check_assertion(assert, MPI_MODE_NOCHECK | MPI_MODE_NOSTORE | MPI_MODE_NOPUT));
  TRY(check_group(win, group));
  if (win->exposed)
    return FAIL(MPI_ERR_RMA_SYNC, "the window is still exposed by an earlier MPI_Win_post");
  win->exposed = true;
  win->origins_unfinished += group->size;
  for (int i = 0; i < group->size && !(assert &MPI_MODE_NOCHECK); i++) {
    Post *post = pool_take(sizeof *post);
    *post = (Post){win_peer(win, rank_in_window(win, group, i)), win_rank(win)};
    win->window->references++;
    notice_send(win, post->origin, receive_post, post);
  }
  return MPI_SUCCESS;
}

static void await_post(Win *win, int target)
{
  Channel *channel;
  while (!(channel = channel_find(win, target)) || !channel->posts)
    rank_await_news(win->owner, INFINITY);
  channel->posts--;
  channel_tidy(channel);
}

int mpi_win_start(Group *group, int assert, Win *win)
{
  TRY(win_check_assertion(assert, MPI_MODE_NOCHECK));
  TRY(check_group(win, group));
  TRY(win_check_idle(win));
  for (int i = 0; i < group->size && !(assert &MPI_MODE_NOCHECK); i++)
    await_post(win, rank_in_window(win, group, i));
  win->epoch = EPOCH_START;
  win->targets = group_retain(group);
  return MPI_SUCCESS;
}

static void receive_completion(Packet *packet)
{
  Win *target = packet->channel->target;
  if (--target->origins_unfinished == 0)
    rank_notify(target->owner);
}

int mpi_win_complete(Win *win)
{
  if (win->epoch != EPOCH_START)
    return FAIL(MPI_ERR_RMA_SYNC, "no MPI_Win_start is open on the window");
  for (int i = 0; i < win->targets->size; i++)
    channel_signal(channel_open(win, rank_in_window(win, win->targets, i)), receive_completion);
  channels_await(win, COMPLETE_AT_ORIGIN);
  group_release(win->targets);
  win->targets = NULL;
  win->epoch = EPOCH_NONE;
  return MPI_SUCCESS;
}

static int check_exposed(const Win *win)
{
  return win->exposed ? MPI_SUCCESS : FAIL(MPI_ERR_RMA_SYNC, "no MPI_Win_post is open on the window");
}

int mpi_win_wait(Win *win)
{
  TRY(check_exposed(win));
  while (win->origins_unfinished > 0)
    rank_await_news(win->owner, INFINITY);
  win->exposed = false;
  return MPI_SUCCESS;
}

int mpi_win_test(Win *win, int *flag)
{
  TRY(check_exposed(win));
  if (win->origins_unfinished > 0)
    poll_failed(settings.test_delay);
  win->exposed = win->origins_unfinished > 0;
  *flag = !win->exposed;
  return MPI_SUCCESS;
}
