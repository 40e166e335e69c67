#include "smpi/datatype/layout.h"

#include <string.h>

void run_retain(Run run)
{
  if (run.inner)
    run.inner->references++;
}

void run_release(Run run)
{
  if (!run.inner || --run.inner->references > 0)
    return;
  for (size_t i = 0; i < run.inner->run_count; i++)
    run_release(run.inner->runs[i]);
  free(run.inner);
}

/* Takes over the references of the runs. */
static Run nest(const Run *runs, size_t run_count)
{
  Layout *layout = xmalloc(sizeof *layout + run_count * sizeof *runs);
  layout->references = 1;
  layout->run_count = run_count;
  int64_t bytes = 0;
  for (size_t i = 0; i < run_count; i++) {
    layout->runs[i] = runs[i];
    layout->runs[i].start = bytes;
    bytes += run_bytes(runs[i]);
  }
  return (Run){.count = 1, .bytes = bytes, .inner = layout};
}

static Run simplified(Run run)
{
  return run_is_contiguous(run) ? (Run){.offset = run.offset, .count = 1, .bytes = run_bytes(run)} : run;
}

Run run_repeat(Run run, int64_t count, int64_t stride)
{
  if (count == 0 || run_bytes(run) == 0)
    return (Run){.count = 1};
  run_retain(run);
  if (count == 1)
    return run;
  if (run.count > 1 && stride != run.count * run.stride)
    run = nest(&run, 1);
  if (run.count == 1)
    run.stride = stride;
  run.count *= count;
  return simplified(run);
}

static bool join(Run *last, Run run)
{
  if (run_is_contiguous(*last) && run_is_contiguous(run) && last->offset + run_bytes(*last) == run.offset) {
    *last = (Run){.offset = last->offset, .count = 1, .bytes = run_bytes(*last) + run_bytes(run)};
    return true;
  }
  int64_t stride = last->count == 1 ? run.offset - last->offset : last->stride;
  if (last->inner != run.inner || last->bytes != run.bytes || run.offset != last->offset + last->count * stride ||
      (run.count > 1 && run.stride != stride))
    return false;
  last->stride = stride;
  last->count += run.count;
  return true;
}

void runs_append(RunList *runs, Run run)
{
  if (run_bytes(run) == 0 || (runs->count && join(&VECTOR_LAST(*runs), run)))
    run_release(run);
  else
    VECTOR_PUSH(*runs, run);
}

Run runs_finish(RunList *runs)
{
  Run run = runs->count == 0 ? (Run){.count = 1} : runs->count == 1 ? runs->items[0] : nest(runs->items, runs->count);
  VECTOR_FREE(*runs);
  return run;
}

/* ---- Walking part of a stream: it is cut into lists of whole runs, which a mover handles ---- */

typedef struct Walk {
  void (*move)(struct Walk *walk, const Run *runs, size_t run_count, uintptr_t base);
  char *stream;
  PieceVisitor *visit;
  void *state;
} Walk;

static void walk_run(Walk *walk, const Run *run, uintptr_t base, int64_t skip, int64_t bytes);

static size_t run_holding(const Layout *layout, int64_t position)
{
  size_t low = 0;
  for (size_t count = layout->run_count; count > 1; count -= count / 2)
    if (layout->runs[low + count / 2].start <= position)
      low += count / 2;
  return low;
}

static void walk_item(Walk *walk, const Run *run, uintptr_t item, int64_t skip, int64_t bytes)
{
  if (!run->inner) {
    walk->move(walk, &(Run){.offset = skip, .count = 1, .bytes = bytes}, 1, item);
    return;
  }
  const Run *first = &run->inner->runs[run_holding(run->inner, skip)];
  const Run *last = &run->inner->runs[run_holding(run->inner, skip + bytes - 1)];
  walk_run(walk, first, item, skip - first->start, LESSER(bytes, first->start + run_bytes(*first) - skip));
  if (last == first)
    return;
  walk->move(walk, first + 1, (size_t)(last - first - 1), item);
  walk_run(walk, last, item, 0, skip + bytes - last->start);
}

static void walk_run(Walk *walk, const Run *run, uintptr_t base, int64_t skip, int64_t bytes)
{
  if (bytes == 0)
    return;
  Run whole = *run;
  int64_t within = skip % run->bytes;
  whole.offset += skip / run->bytes * run->stride;
  if (within) {
    int64_t head = LESSER(bytes, run->bytes - within);
    walk_item(walk, run, base + (uintptr_t)whole.offset, within, head);
    whole.offset += run->stride;
    bytes -= head;
  }
  whole.count = bytes / run->bytes;
  if (whole.count)
    walk->move(walk, &whole, 1, base);
  if (bytes % run->bytes)
    walk_item(walk, run, base + (uintptr_t)(whole.offset + whole.count * run->stride), 0, bytes % run->bytes);
}

/* ---- Movers ---- */

/* Two overlapping moves of a fixed size beat a call of memcpy on short pieces. */
static ALWAYS_INLINE void copy_piece(char *to, const char *from, size_t bytes)
{
  if (bytes >= 8 && bytes <= 16) {
    memcpy(to, from, 8);
    memcpy(to + bytes - 8, from + bytes - 8, 8);
  } else if (bytes > 16 && bytes <= 32) {
    memcpy(to, from, 16);
    memcpy(to + bytes - 16, from + bytes - 16, 16);
  } else if (bytes >= 4 && bytes < 8) {
    memcpy(to, from, 4);
    memcpy(to + bytes - 4, from + bytes - 4, 4);
  } else if (bytes == 1) {
    *to = *from;
  } else {
    memcpy(to, from, bytes);
  }
}

static ALWAYS_INLINE char *move_items(char *stream, uintptr_t item, const Run *run, size_t bytes, bool packing)
{
  uintptr_t stride = (uintptr_t)run->stride;
  for (int64_t left = run->count; left > 0; left--, item += stride, stream += bytes)
    copy_piece(packing ? stream : (char *)item, packing ? (char *)item : stream, bytes);
  return stream;
}

typedef char *RunMover(char *stream, const Run *runs, size_t run_count, uintptr_t base);

static ALWAYS_INLINE char *move_runs(char *stream, const Run *runs, size_t run_count, uintptr_t base, bool packing,
                                     RunMover *recurse)
{
  for (const Run *run = runs; run < runs + run_count; run++) {
    uintptr_t item = base + (uintptr_t)run->offset;
    if (run->inner)
      for (int64_t i = 0; i < run->count; i++, item += (uintptr_t)run->stride)
        stream = recurse(stream, run->inner->runs, run->inner->run_count, item);
    else if (run->bytes == 8)
      stream = move_items(stream, item, run, 8, packing);
    else if (run->bytes == 4)
      stream = move_items(stream, item, run, 4, packing);
    else
      stream = move_items(stream, item, run, (size_t)run->bytes, packing);
  }
  return stream;
}

static char *pack_runs(char *stream, const Run *runs, size_t run_count, uintptr_t base)
{
  return move_runs(stream, runs, run_count, base, true, pack_runs);
}

static char *unpack_runs(char *stream, const Run *runs, size_t run_count, uintptr_t base)
{
  return move_runs(stream, runs, run_count, base, false, unpack_runs);
}

static void walk_packing(Walk *walk, const Run *runs, size_t run_count, uintptr_t base)
{
  walk->stream = pack_runs(walk->stream, runs, run_count, base);
}

static void walk_unpacking(Walk *walk, const Run *runs, size_t run_count, uintptr_t base)
{
  walk->stream = unpack_runs(walk->stream, runs, run_count, base);
}

static void walk_visiting(Walk *walk, const Run *runs, size_t run_count, uintptr_t base)
{
  for (const Run *run = runs; run < runs + run_count; run++) {
    for (int64_t i = 0; i < run->count; i++) {
      uintptr_t item = base + (uintptr_t)(run->offset + i * run->stride);
      if (run->inner)
        walk_visiting(walk, run->inner->runs, run->inner->run_count, item);
      else
        walk->visit(walk->state, (int64_t)item, run->bytes);
    }
  }
}

void run_pack(Run run, const char *base, int64_t skip, int64_t bytes, char *stream)
{
  walk_run(&(Walk){.move = walk_packing, .stream = stream}, &run, (uintptr_t)base, skip, bytes);
}

void run_unpack(Run run, char *base, int64_t skip, int64_t bytes, const char *stream)
{
  walk_run(&(Walk){.move = walk_unpacking, .stream = (char *)stream}, &run, (uintptr_t)base, skip, bytes);
}

void run_visit(Run run, int64_t skip, int64_t bytes, PieceVisitor *visit, void *state)
{
  walk_run(&(Walk){.move = walk_visiting, .visit = visit, .state = state}, &run, 0, skip, bytes);
}
