/* One-sided calls are recorded one for one, from their arguments. A window goes by the number of its context. */
#include "base/text.h"
#include "smpi/diagnosis/arguments.h"
#include "smpi/rma/win.h"
#include "trace/record/actions.h"

static void put_creation(const Call *call)
{
  const Win *win = object_find(call_read_handle(call, ARGUMENT_NEW_HANDLE), OBJECT_WIN);
  if (!win || win->owner != call->rank)
    return;
  uint64_t group = action_group(call->rank, win->comm->group);
  action_begin(call->rank, win->window->flavor == MPI_WIN_FLAVOR_SHARED ? "win_create_shared" : "win_create");
  action_number(win->comm->context);
  action_label(" comm=", call_comm(call)->context);
  action_label(":", group);
  action_end();
}

void windows_describe_free(const Rank *rank, const Comm *of_window)
{
  action_begin(rank, "win_free");
  action_number(of_window->context);
  action_end();
}

/* `what` follows "MPI_Win_". The values are the call's own, but for the window, which is its last. */
static void put_synchronization(const Call *call, const Win *win, const char *what)
{
  Group *group = NULL;
  if (strcmp(call_argument(call, 0).name, "group") == 0 && group_resolve((MPI_Group)call->arguments[0], &group))
    return;
  int64_t first = group ? (int64_t)action_group(call->rank, group) : call->arguments[0];
  action_begin(call->rank, "win_");
  action_append(what);
  action_number(win->comm->context);
  for (int i = 0; i < call->info->argument_count - 1; i++)
    action_number(i ? call->arguments[i] : first);
  action_end();
}

/* `what` follows "MPI_", or "MPI_R". */
static void put_access(const Call *call, const Win *win, const char *what)
{
  bool single = !strncmp(what, "Fetch", 5) || !strncmp(what, "Compare", 7), compares = single && *what == 'C';
  bool fetches = single || !strncasecmp(what, "get", 3), has_op = strcasestr(what, "accumulate") || *what == 'F';
  const Datatype *element = single ? datatype_find((MPI_Datatype)call_argument_named(call, "datatype")) : NULL;
  int64_t fetched = single ? (element ? element->size : 0) : bytes_named(call, "target_count", "target_datatype");
  int64_t sent = has_op && call_argument_named(call, "op") == MPI_NO_OP ? 0
                 : single                                               ? fetched
                          : bytes_named(call, "origin_count", "origin_datatype");
  Recording *recording = recording_of(call->rank);
  recording->numbers_request = recording->published;
  action_begin(call->rank, recording->published ? "r" : "");
  action_append(compares ? "compare_and_swap" : !fetches ? "put" : has_op ? "get_accumulate" : "get");
  action_number(win->comm->context);
  action_number(call_argument_named(call, "target_rank"));
  if (has_op || !fetches)
    action_number(sent);
  if (fetches)
    action_number(fetched);
  action_end();
}

static bool is_among(const char *name, const char *const *names)
{
  while (*names && strcmp(name, *names) != 0)
    names++;
  return *names;
}

void windows_describe(const Call *call)
{
  static const char *const synchronizations[] = {"fence",       "post",      "start",           "complete",   "wait",
                                                 "lock",        "unlock",    "lock_all",        "unlock_all", "flush",
                                                 "flush_local", "flush_all", "flush_local_all", "sync",       NULL};
  const char *name = call->info->name, *what = text_after(name, "MPI_Win_");
  if (what && call_comm(call)) {
    put_creation(call);
    return;
  }
  const Win *win = call_window(call);
  if (!win)
    return;
  if (!what)
    put_access(call, win, name + strlen(name[4] == 'R' ? "MPI_R" : "MPI_"));
  else if (is_among(what, synchronizations))
    put_synchronization(call, win, what);
  else if (strcmp(what, "test") == 0 && !win->exposed)
    put_synchronization(call, win, "wait");
}
