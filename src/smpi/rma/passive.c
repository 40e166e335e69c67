/* Passive-target synchronization. Each member has a lock. MPI_Win_lock_all takes none of those, but the window's one
 * gate, which rank 0 keeps and which every exclusive lock passes first; so it costs the same on any number of ranks. */
#include "smpi/calls/one_sided.h"
#include "smpi/rma/channel.h"

enum { GATEKEEPER = 0 };

static void acquire(Win *win, Win *target, LockMode mode)
{
  /* Those in the queue may be waiting for a lock that this rank holds. */
  bool urgent = win->locks_held > 0;
  notice_travel(win, target);
  if (mode == LOCK_EXCLUSIVE)
    lock_acquire(&win->window->gate, LOCK_SHARED_BY_WRITERS, urgent);
  lock_acquire(&target->lock, mode, urgent);
  notice_travel(target, win);
}

int mpi_win_lock(int lock_type, int rank, int assert, Win *win)
{
  if (lock_type != MPI_LOCK_SHARED && lock_type != MPI_LOCK_EXCLUSIVE)
    return FAIL(MPI_ERR_LOCKTYPE, "%d is neither MPI_LOCK_SHARED nor MPI_LOCK_EXCLUSIVE", lock_type);
  TRY(win_check_assertion(assert, MPI_MODE_NOCHECK));
  if (rank == MPI_PROC_NULL)
    return MPI_SUCCESS;
  if (win->epoch != EPOCH_LOCK)
    TRY(win_check_idle(win));
  Channel *channel = channel_open(win, rank);
  if (channel->lock)
    return FAIL(MPI_ERR_RMA_SYNC, "this rank has locked rank %d already", rank);
  channel->lock = lock_type == MPI_LOCK_SHARED ? LOCK_SHARED : LOCK_EXCLUSIVE;
  channel->unchecked = assert &MPI_MODE_NOCHECK;
  if (!channel->unchecked)
    acquire(win, channel->target, channel->lock);
  win->epoch = EPOCH_LOCK;
  win->locks_held++;
  return MPI_SUCCESS;
}

static void release_gate(Packet *packet) { lock_release(&packet->channel->target->window->gate); }

static void release_lock(Packet *packet)
{
  Lock *lock = &packet->channel->target->lock;
  if (lock->mode == LOCK_EXCLUSIVE)
    release_gate(packet);
  lock_release(lock);
}

static int find_locked(const Win *win, int rank, Channel **channel)
{
  *channel = channel_find(win, rank);
  return *channel && (*channel)->lock ? MPI_SUCCESS : FAIL(MPI_ERR_RMA_SYNC, "this rank has not locked rank %d", rank);
}

int mpi_win_unlock(int rank, Win *win)
{
  Channel *channel;
  if (rank == MPI_PROC_NULL)
    return MPI_SUCCESS;
  TRY(find_locked(win, rank, &channel));
  channel->lock = LOCK_NONE;
  if (channel->unchecked)
    channel_tidy(channel);
  else
    channel_signal(channel, release_lock);
  if (!channel_await(win, rank, COMPLETE_AT_TARGET))
    win_poll(win);
  if (--win->locks_held == 0)
    win->epoch = EPOCH_NONE;
  return MPI_SUCCESS;
}

int mpi_win_lock_all(int assert, Win *win)
{
  TRY(win_check_assertion(assert, MPI_MODE_NOCHECK));
  TRY(win_check_idle(win));
  win->epoch = EPOCH_LOCK_ALL;
  win->holds_gate = !(assert &MPI_MODE_NOCHECK);
  if (win->holds_gate) {
    notice_travel(win, win_peer(win, GATEKEEPER));
    lock_acquire(&win->window->gate, LOCK_SHARED, false);
    notice_travel(win_peer(win, GATEKEEPER), win);
  }
  return MPI_SUCCESS;
}

int mpi_win_unlock_all(Win *win)
{
  if (win->epoch != EPOCH_LOCK_ALL)
    return FAIL(MPI_ERR_RMA_SYNC, "no MPI_Win_lock_all is open on the window");
  bool waited = channels_await(win, COMPLETE_AT_TARGET);
  if (win->holds_gate)
    channel_signal(channel_open(win, GATEKEEPER), release_gate);
  if (!channels_await(win, COMPLETE_AT_TARGET) && !waited)
    win_poll(win);
  win->epoch = EPOCH_NONE;
  return MPI_SUCCESS;
}

int mpi_win_flush(int rank, Win *win, unsigned depth)
{
  Channel *channel;
  if (rank == MPI_PROC_NULL)
    return MPI_SUCCESS;
  if (win->epoch != EPOCH_LOCK_ALL)
    TRY(find_locked(win, rank, &channel));
  if (!channel_await(win, rank, depth))
    win_poll(win);
  return MPI_SUCCESS;
}

int mpi_win_flush_all(Win *win, unsigned depth)
{
  if (!win_is_passive(win))
    return FAIL(MPI_ERR_RMA_SYNC, "this rank holds no lock on the window");
  if (!channels_await(win, depth))
    win_poll(win);
  return MPI_SUCCESS;
}

int mpi_win_sync(Win *win)
{
  win_poll(win);
  return MPI_SUCCESS;
}
