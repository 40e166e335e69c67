/* Windows do not remember who holds a lock or has yet to complete, so this looks through their members. */
#include "smpi/diagnosis/arguments.h"
#include "smpi/diagnosis/needs.h"
#include "smpi/rma/channel.h"

enum { ALL_TARGETS = -1 };

static bool is_named(const Call *call, const char *name) { return call && strcmp(call->info->name, name) == 0; }

/* A member that is still in MPI_Win_lock has only asked for that lock. */
static LockMode lock_held(const Win *member, int target)
{
  const Call *call = member->owner->process.ended ? NULL : member->owner->call;
  const Channel *channel = channel_find(member, target);
  bool asking =
      is_named(call, "MPI_Win_lock") && call_window(call) == member && call_argument_named(call, "rank") == target;
  return channel && !channel->unchecked && !asking ? channel->lock : LOCK_NONE;
}

static bool holds_exclusive_lock(const Win *member)
{
  VECTOR_FOR_EACH (slot, member->channels.slots)
    if (slot->value && lock_held(member, (int)slot->key) == LOCK_EXCLUSIVE)
      return true;
  return false;
}

static bool stands_in_the_way(const Win *member, int target)
{
  if (target == ALL_TARGETS)
    return holds_exclusive_lock(member);
  return lock_held(member, target) ||
         (member->epoch == EPOCH_LOCK_ALL && member->holds_gate && !is_named(member->owner->call, "MPI_Win_lock_all"));
}

static Need need_of(NeedKind kind, const Win *member)
{
  return (Need){kind, true, member->owner->process.id, .site = NULL};
}

static Need need_of_lock(const Win *win, int target)
{
  for (int rank = 0; rank < win->comm->group->size; rank++)
    if (win_peer(win, rank)->comm && stands_in_the_way(win_peer(win, rank), target))
      return need_of(NEED_LOCK, win_peer(win, rank));
  return (Need){0};
}

static Need need_of_post(const Win *win, const Call *call)
{
  Group *targets;
  if (group_resolve((MPI_Group)call_argument_named(call, "group"), &targets) != MPI_SUCCESS)
    return (Need){0};
  for (int i = 0; i < targets->size; i++) {
    const Win *target = win_peer(win, group_rank_of(win->comm->group, group_member_at(targets, i)));
    if (!target->exposed)
      return need_of(NEED_POST, target);
  }
  return (Need){0};
}

/* An origin has either left the target's post unused, or is still in the epoch that used it. */
static Need need_of_completion(const Win *win)
{
  for (int rank = 0; rank < win->comm->group->size; rank++) {
    const Win *origin = win_peer(win, rank);
    const Channel *channel = origin->comm ? channel_find(origin, win_rank(win)) : NULL;
    if ((channel && channel->posts) ||
        (origin->targets && group_rank_of(origin->targets, win->owner->process.id) != MPI_UNDEFINED))
      return need_of(NEED_COMPLETE, origin);
  }
  return (Need){0};
}

Need need_on_window(const Call *call)
{
  const Win *win = call_window(call);
  if (!win)
    return (Need){0};
  if (is_named(call, "MPI_Win_lock"))
    return need_of_lock(win, (int)call_argument_named(call, "rank"));
  if (is_named(call, "MPI_Win_lock_all"))
    return need_of_lock(win, ALL_TARGETS);
  if (is_named(call, "MPI_Win_start"))
    return need_of_post(win, call);
  return is_named(call, "MPI_Win_wait") || is_named(call, "MPI_Win_test") ? need_of_completion(win) : (Need){0};
}
