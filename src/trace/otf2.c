/* OTF2, which Vampir and Scalasca read. Only a companion may link libotf2, so events go there as plain records. */
#include "base/diag.h"
#include "kernel/event.h"
#include "process/companion.h"
#include "process/process.h"
#include "trace/format.h"
#include "trace/otf2_records.h"

#include <errno.h>

static Companion writer;
static bool writing;
static Output *output;

static void put(Record record)
{
  record.nanoseconds = (uint64_t)(clock_now * 1e9 + 0.5);
  output_advance(output, mempcpy(output->cursor, &record, sizeof record));
}

static void put_words(RecordKind kind, const char *text)
{
  put((Record){.kind = kind, .bytes = strlen(text)});
  output_write(output, text, strlen(text));
}

static void abandon(void)
{
  if (writing && !process_is_forked)
    companion_finish(&writer);
}

static void open_trace(const char *path, const char *comment)
{
  if (!companion_start(&writer, "otf2", path))
    fatal("cannot write '%s': %s", path,
          errno == ENOENT ? "Sluice was built without libotf2; use .trace or .json" : strerror(errno));
  writing = true;
  at_termination(abandon);
  output = output_to_socket(path, writer.socket);
  put_words(RECORD_COMMENT, comment);
}

static void add_rank(int rank, HostId host, const char *host_name)
{
  (void)rank;
  (void)host;
  put_words(RECORD_RANK, host_name);
}

static void add_region(const Region *region) { put_words(RECORD_REGION, region->name); }

static void enter(int rank, const Region *region)
{
  put((Record){.kind = RECORD_ENTER, .rank = (uint32_t)rank, .other = region->id});
}

static void leave(int rank, const Region *region)
{
  put((Record){.kind = RECORD_LEAVE, .rank = (uint32_t)rank, .other = region->id});
}

static void put_arrow_end(RecordKind kind, int rank, int peer, const Arrow *arrow)
{
  put((Record){kind, (uint32_t)rank, (uint32_t)peer, (uint32_t)arrow->tag, .bytes = (uint64_t)arrow->bytes});
}

static void send(const Arrow *arrow) { put_arrow_end(RECORD_SEND, arrow->from, arrow->to, arrow); }

static void receive(const Arrow *arrow) { put_arrow_end(RECORD_RECEIVE, arrow->to, arrow->from, arrow); }

static void close_trace(void)
{
  put((Record){.kind = RECORD_END});
  output_finish(output);
  writing = false;
  if (!companion_finish(&writer))
    terminate(1); /* it has said why */
}

const TraceFormat otf2_format = {".otf2", open_trace, add_rank, add_region, enter,
                                 leave,   send,       receive,  NULL,       close_trace};
