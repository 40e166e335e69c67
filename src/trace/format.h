/* What a trace format implements. Events come in order of time, and happen at clock_now.
 * A new format is a TraceFormat and its entry in recorder.c. */
#pragma once

#include "platform/platform.h"
#include "trace/output.h"

/* What a rank can be in: an MPI call, an algorithm, or computing. Its name needs no quoting. */
typedef struct {
  uint32_t id; /* from 0, in order of first use */
  const char *name;
  size_t length;
} Region;

typedef struct {
  uint64_t serial;
  int from, to;
  int tag; /* -1 inside a collective */
  int64_t bytes;
} Arrow;

/* `add_region` and `load` may be NULL. Ranks and regions are added before their first events. */
typedef struct {
  const char *extension;
  void (*open)(const char *path, const char *comment);
  void (*add_rank)(int rank, HostId host, const char *host_name);
  void (*add_region)(const Region *region);
  void (*enter)(int rank, const Region *region);
  void (*leave)(int rank, const Region *region);
  void (*send)(const Arrow *arrow);
  void (*receive)(const Arrow *arrow);
  /* The number of flows on a link has changed; `first` when it is the first to be heard of that link. */
  void (*load)(LinkId link, uint64_t flows, bool first);
  void (*close)(void);
} TraceFormat;

extern const TraceFormat paje_format, chrome_format, otf2_format;

/* The clock in `per_second` units with `decimals` places. Many events share one time, so the text is kept. */
char *put_clock(char *at, double per_second, int decimals);
