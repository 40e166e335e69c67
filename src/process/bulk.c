#include "process/bulk.h"

#include "base/diag.h"
#include "base/vector.h"
#include "process/unchecked.h"
#include "process/written.h"

#include <errno.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Where source and target lie alike within this span, the kernel moves a page table at a time. */
#define PAGE_TABLE_SPAN ((size_t)2 << 20)
enum { AREAS_IN_BATCH = 16 };
/* Two moves take as long as it does to copy the first number of pages out and in, or to search the second. Searches
 * are frequent while processes start, so some are free. */
enum { MOST_PAGES_COPIED = 64, PAGES_SEARCHED_IN_A_MOVE = 4096, FREE_SEARCHES = 1024 };

typedef struct {
  size_t offset, bytes;
  char *values;
} Patch;

struct Bulk {
  char *start;
  size_t bytes;
  size_t head, body;     /* the bytes before the first whole page, and those of the whole pages */
  VECTOR(Patch) initial; /* all else starts as zeros */
  bool from_file, may_move, moves;
  VECTOR(uint32_t) written; /* the pages of the body that are copied, until it moves */
  bool *is_written;
  size_t searches, saves;
  char *unused;
  size_t unused_count;
};

static size_t page_bytes(void) { return (size_t)getpagesize(); }

void bulk_keep(Bulk *bulk, const char *variable, size_t bytes)
{
  char *values = xmalloc(bytes);
  copy_unchecked(values, variable, bytes);
  VECTOR_PUSH(bulk->initial, (Patch){(size_t)(variable - bulk->start), bytes, values});
}

__attribute__((no_sanitize_address)) static bool is_blank(const char *page)
{
  uint64_t bits = 0;
  for (size_t i = 0, count = page_bytes() / sizeof bits; i < count; i++)
    bits |= ((const uint64_t *)(const void *)page)[i];
  return bits == 0;
}

/* Among zeros, only a page that the loader has written to can hold anything. */
static void record_body(Bulk *bulk)
{
  size_t page = page_bytes(), count = bulk->body / page;
  unsigned char *resident = xmalloc(count);
  bool any = bulk->from_file || mincore(bulk->start + bulk->head, bulk->body, resident) != 0;
  for (size_t i = 0, offset = bulk->head; i < count; i++, offset += page)
    if ((any || resident[i] & 1) && !is_blank(bulk->start + offset))
      bulk_keep(bulk, bulk->start + offset, page);
  free(resident);
}

Bulk *bulk_create(char *start, size_t bytes, bool from_file)
{
  Bulk *bulk = xmalloc(sizeof *bulk);
  size_t head = -(uintptr_t)start % page_bytes(), body = (bytes - head) / page_bytes() * page_bytes();
  *bulk = (Bulk){.start = start, .bytes = bytes, .head = head, .body = body, .from_file = from_file};
  bulk->is_written = xcalloc(body / page_bytes(), sizeof(bool));
  bulk_keep(bulk, start, head);
  record_body(bulk);
  bulk_keep(bulk, start + head + body, bytes - head - body);
  return bulk;
}

/* The source stays mapped, so that nothing else takes its addresses. Libraries may have patched libc's mremap(). */
static bool move_pages(char *to, char *from, size_t bytes)
{
  return syscall(SYS_mremap, from, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP, to) != -1;
}

void bulk_allow_moving(Bulk *bulk)
{
  char *trial = memory_reserve(2 * page_bytes());
  bulk->may_move = move_pages(trial, trial + page_bytes(), page_bytes());
  munmap(trial, 2 * page_bytes());
}

char *bulk_take_area(Bulk *bulk)
{
  size_t alignment = bulk->bytes < PAGE_TABLE_SPAN ? page_bytes() : PAGE_TABLE_SPAN;
  size_t stride = (bulk->bytes / alignment + 2) * alignment;
  if (!bulk->unused_count) {
    char *memory = memory_reserve(AREAS_IN_BATCH * stride + alignment);
    bulk->unused = memory + ((uintptr_t)bulk->start - (uintptr_t)memory) % alignment;
    bulk->unused_count = AREAS_IN_BATCH;
  }
  char *area = bulk->unused + --bulk->unused_count * stride;
  VECTOR_FOR_EACH (patch, bulk->initial)
    memcpy(area + patch->offset, patch->values, patch->bytes);
  return area;
}

void bulk_give_area(const Bulk *bulk, char *area) { madvise(area + bulk->head, bulk->body, MADV_DONTNEED); }

bool bulk_is_watched(const Bulk *bulk) { return !bulk->moves; }

static void note_written(void *context, size_t page)
{
  Bulk *bulk = context;
  if (!bulk->is_written[page])
    VECTOR_PUSH(bulk->written, (uint32_t)page);
  bulk->is_written[page] = true;
}

void bulk_find_written(Bulk *bulk)
{
  if (bulk->moves)
    return;
  if (bulk->searches++ == 0)
    written_watch(bulk->start + bulk->head, bulk->body);
  written_find(bulk->start + bulk->head, bulk->body / page_bytes(), note_written, bulk);
}

void bulk_expect_change(Bulk *bulk, size_t offset, size_t bytes)
{
  if (bulk->moves)
    return;
  size_t end = LESSER(offset + bytes, bulk->head + bulk->body), page = page_bytes();
  for (size_t i = offset > bulk->head ? (offset - bulk->head) / page : 0; bulk->head + i * page < end; i++)
    note_written(bulk, i);
}

static void copy_ends(const Bulk *bulk, char *to, const char *from)
{
  size_t tail = bulk->head + bulk->body;
  copy_unchecked(to, from, bulk->head);
  copy_unchecked(to + tail, from + tail, bulk->bytes - tail);
}

static void transfer_body(const Bulk *bulk, char *to, char *from)
{
  size_t page = page_bytes();
  VECTOR_FOR_EACH (index, bulk->written)
    copy_unchecked(to + *index * page, from + *index * page, page);
  if (bulk->moves && !move_pages(to, from, bulk->body))
    fatal("cannot swap %zu bytes of global variables: %s", bulk->bytes,
          errno == EFAULT ? "the program has changed how some of them are mapped" : strerror(errno));
}

static bool moving_is_cheaper(const Bulk *bulk)
{
  return bulk->written.count > MOST_PAGES_COPIED ||
         (bulk->searches > FREE_SEARCHES &&
          (bulk->searches - FREE_SEARCHES) * (bulk->body / page_bytes()) > bulk->saves * PAGES_SEARCHED_IN_A_MOVE);
}

/* The pages of a file cannot be moved, but the next process's take their place. */
void bulk_save(Bulk *bulk, char *area)
{
  char *body = bulk->start + bulk->head;
  bool starts_moving = !bulk->moves && bulk->may_move && moving_is_cheaper(bulk);
  bulk->saves++;
  copy_ends(bulk, area, bulk->start);
  if (!starts_moving || bulk->from_file || !move_pages(area + bulk->head, body, bulk->body))
    transfer_body(bulk, area + bulk->head, body);
  if (starts_moving) {
    bulk->moves = true;
    VECTOR_FREE(bulk->written);
    free(bulk->is_written);
  }
}

void bulk_restore(const Bulk *bulk, char *area)
{
  copy_ends(bulk, bulk->start, area);
  transfer_body(bulk, bulk->start + bulk->head, area + bulk->head);
}
