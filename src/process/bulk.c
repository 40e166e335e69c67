#include "process/bulk.h"

#include "base/diag.h"
#include "base/vector.h"
#include "process/unchecked.h"

#include <errno.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Where source and target lie alike within this span, the kernel moves a page table at a time. */
#define PAGE_TABLE_SPAN ((size_t)2 << 20)
enum { AREAS_IN_BATCH = 16 };

typedef struct {
  size_t offset, bytes;
  char *values;
} Patch;

struct Bulk {
  char *start;
  size_t bytes;
  size_t head, body;     /* the bytes before the first whole page, and those of the whole pages */
  VECTOR(Patch) initial; /* all else starts as zeros */
  bool moves;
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

/* Beyond the file's part, only a page that the loader has written to can hold anything. */
static void record_body(Bulk *bulk, size_t file_bytes)
{
  size_t page = page_bytes(), count = bulk->body / page;
  unsigned char *resident = xmalloc(count);
  if (mincore(bulk->start + bulk->head, bulk->body, resident) != 0)
    file_bytes = bulk->bytes;
  for (size_t i = 0, offset = bulk->head; i < count; i++, offset += page)
    if ((offset < file_bytes || resident[i] & 1) && !is_blank(bulk->start + offset))
      bulk_keep(bulk, bulk->start + offset, page);
  free(resident);
}

Bulk *bulk_create(char *start, size_t bytes, size_t file_bytes)
{
  Bulk *bulk = xmalloc(sizeof *bulk);
  size_t head = -(uintptr_t)start % page_bytes(), body = (bytes - head) / page_bytes() * page_bytes();
  *bulk = (Bulk){.start = start, .bytes = bytes, .head = head, .body = body};
  bulk_keep(bulk, start, head);
  record_body(bulk, file_bytes);
  bulk_keep(bulk, start + head + body, bytes - head - body);
  return bulk;
}

/* The source stays mapped, so that nothing else takes its addresses. Libraries may have patched libc's mremap(). */
static bool move_pages(char *to, char *from, size_t bytes)
{
  return syscall(SYS_mremap, from, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP, to) != -1;
}

/* Only a single mapping can be moved, and the variables start as two: the file's part and the rest. */
void bulk_prefer_moving(Bulk *bulk)
{
  size_t page = page_bytes(), count = bulk->body / page;
  char *body = bulk->start + bulk->head, *fresh = memory_reserve(bulk->body);
  unsigned char *resident = xmalloc(count);
  if (mincore(body, bulk->body, resident) == 0) {
    VECTOR_FOR_EACH (patch, bulk->initial)
      if (patch->offset - bulk->head < bulk->body)
        resident[(patch->offset - bulk->head) / page] = 1;
    for (size_t i = 0; i < count; i++)
      if (resident[i] & 1)
        copy_unchecked(fresh + i * page, body + i * page, page);
    bulk->moves = move_pages(body, fresh, bulk->body);
  }
  munmap(fresh, bulk->body);
  free(resident);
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

static void transfer(const Bulk *bulk, char *to, char *from)
{
  if (!bulk->moves) {
    copy_unchecked(to, from, bulk->bytes);
    return;
  }
  size_t tail = bulk->head + bulk->body;
  copy_unchecked(to, from, bulk->head);
  copy_unchecked(to + tail, from + tail, bulk->bytes - tail);
  if (!move_pages(to + bulk->head, from + bulk->head, bulk->body))
    fatal("cannot swap %zu bytes of global variables: %s", bulk->bytes,
          errno == EFAULT ? "the program has changed how some of them are mapped" : strerror(errno));
}

void bulk_save(const Bulk *bulk, char *area) { transfer(bulk, area, bulk->start); }

void bulk_restore(const Bulk *bulk, char *area) { transfer(bulk, bulk->start, area); }
