#include "smpi/core/deadlock.h"

#include "kernel/event.h"
#include "smpi/core/call.h"

enum { MOST_LINES = 20 };

static const CallInfo *stuck_in(size_t id)
{
  const Rank *rank = rank_table.items[id];
  return rank->process.ended || !rank->call ? NULL : rank->call->info;
}

void deadlock_report(void)
{
  inform("error: deadlock at %.9g s", clock_now);
  int lines = 0;
  for (size_t first = 0, end; first < rank_table.count && lines <= MOST_LINES; first = end) {
    const CallInfo *call = stuck_in(first);
    for (end = first + 1; end < rank_table.count && stuck_in(end) == call;)
      end++;
    if (!call)
      continue;
    if (lines++ == MOST_LINES)
      inform("  and more");
    else if (end - first == 1)
      inform("  rank %zu is in %s", first, call->name);
    else
      inform("  ranks %zu to %zu are in %s", first, end - 1, call->name);
  }
  terminate(1);
}
