#include "trace/writer/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { PAGE_ENTRIES = 255 };

typedef struct {
  SpoolEntry entries[PAGE_ENTRIES];
  _Alignas(sizeof(SpoolEntry)) int64_t next;
} Page;

static int file;
static int64_t pages;

bool spools_open(const char *folder)
{
  char *path = xformat("%s/spool", folder);
  bool opened = (file = open(path, O_RDWR | O_CREAT | O_EXCL, 0600)) >= 0 && unlink(path) == 0;
  free(path);
  return opened;
}

static bool move_page(Page *page, int64_t number, bool writing)
{
  errno = EIO;
  for (ssize_t done = 0, moved; done < (ssize_t)sizeof *page; done += moved) {
    char *data = (char *)page + done;
    size_t left = sizeof *page - (size_t)done;
    off_t offset = (number - 1) * (off_t)sizeof *page + done;
    if ((moved = writing ? pwrite(file, data, left, offset) : pread(file, data, left, offset)) <= 0)
      return false;
  }
  return true;
}

bool spool_add(Spool *spool, SpoolEntry entry)
{
  VECTOR_PUSH(spool->recent, entry);
  if (spool->recent.count < PAGE_ENTRIES)
    return true;
  static Page page;
  int64_t place = spool->first ? spool->next : (spool->first = ++pages);
  memcpy(page.entries, spool->recent.items, sizeof page.entries);
  page.next = spool->next = ++pages;
  spool->recent.count = 0;
  return move_page(&page, place, true);
}

bool spool_read(Spool *spool, void (*visit)(const SpoolEntry *entry, void *state), void *state)
{
  Page page;
  for (page.next = spool->first; page.next != spool->next;) {
    if (!move_page(&page, page.next, false))
      return false;
    for (size_t i = 0; i < PAGE_ENTRIES; i++)
      visit(&page.entries[i], state);
  }
  VECTOR_FOR_EACH (entry, spool->recent)
    visit(entry, state);
  VECTOR_FREE(spool->recent);
  return true;
}
