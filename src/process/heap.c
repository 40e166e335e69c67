/* Page faults on fresh buffers cost more than simulating the messages in them, so the first part of the heap gets
 * huge pages. Only the first: a huge page costs its whole size however little of it is touched, and this bounds the
 * waste. Large blocks stay in the heap as well, since mappings of their own would run out. */
#include "process/heap.h"

#include "base/compiler.h"

#include <limits.h>
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20, LARGEST_IN_HEAP = 32 << 20, MOST_HUGE_BYTES = 2000 << 20, USUAL_PADDING = 1 << 20 };

void heap_prepare_for_many_processes(void)
{
  long budget = LESSER(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 8, MOST_HUGE_BYTES);
  mallopt(M_MMAP_THRESHOLD, LARGEST_IN_HEAP);
  mallopt(M_TRIM_THRESHOLD, -1);
  mallopt(M_TOP_PAD, (int)budget);
  char *start = sbrk(0);
  void *volatile extension = malloc(LARGEST_IN_HEAP / 2);
  free(extension);
  mallopt(M_TOP_PAD, USUAL_PADDING);
  start += HUGE_PAGE + -(uintptr_t)start % HUGE_PAGE;
  char *end = sbrk(0);
  if (start < end)
    madvise(start, (size_t)(end - start), MADV_HUGEPAGE);
}
