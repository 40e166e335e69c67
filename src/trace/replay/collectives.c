#include "smpi/entries/collectives.h"
#include "process/compute.h"
#include "trace/independent.h"
#include "trace/replay/player.h"

#include <assert.h>
#include <strings.h>

typedef struct {
  MPI_Count count;
  MPI_Datatype type;
  MPI_Count *counts;
  MPI_Aint *displacements;
} Side;

typedef struct {
  Side send, receive;
  int root;
  double flops;
  void *memory;
} Fields;

static size_t read_counts(const Line *line, size_t index, int size, Side *side)
{
  assert(side->counts && side->displacements);
  MPI_Aint total = 0;
  for (int rank = 0; rank < size; rank++) {
    side->displacements[rank] = total;
    total += side->counts[rank] = line_whole(line, index++, 0, MOST_COUNT / size);
  }
  return index;
}

static Fields read_fields(const Player *player, const Line *line, const char *letters)
{
  int size = player->comm_size;
  Fields fields = {0};
  if (strpbrk(letters, "soSR")) {
    MPI_Count *tables = fields.memory = xcalloc(4 * (size_t)size, sizeof *tables);
    fields.send = (Side){.counts = tables, .displacements = tables + size};
    fields.receive = (Side){.counts = tables + 2 * size, .displacements = tables + 3 * size};
  }
  /* SimGrid leaves out a receive count of 0. */
  bool no_receive_count = strchr(letters, 'm') && line->count == strlen(letters);
  size_t index = 1;
  for (const char *letter = letters; *letter; letter++) {
    switch (*letter) {
    case 'n':
    case 'i': fields.send.count = line_whole(line, index++, 0, MOST_COUNT / size); break;
    case 'm':
    case 'j': fields.receive.count = no_receive_count ? 0 : line_whole(line, index++, 0, MOST_COUNT / size); break;
    case 'f': fields.flops = line_real(line, index++); break;
    case 'r': fields.root = index < line->count ? (int)line_whole(line, index++, 0, size - 1) : 0; break;
    case 's':
    case 'S': index = read_counts(line, index + (*letter == 'S'), size, &fields.send); break;
    case 'o':
    case 'R': index = read_counts(line, index + (*letter == 'R'), size, &fields.receive); break;
    case 't': fields.send.type = player_type(player, line, index++); break;
    default: fields.receive.type = player_type(player, line, index++);
    }
  }
  return fields;
}

/* Calls MPI_Name_c, or MPI_Iname_c when there is a request. */
#define LAUNCH(Name, name, ...) \
  (request ? PMPI_I##name##_c(__VA_ARGS__, comm, request) : PMPI_##Name##_c(__VA_ARGS__, comm))

static int launch(Collective collective, const Fields *f, const Player *player, MPI_Request *request)
{
  MPI_Comm comm = player->comm;
  void *in = SEND_BUFFER, *out = RECEIVE_BUFFER;
  Side s = f->send, r = f->receive;
  /* The two sides of a block are the same, and a rank may have written down only the one that counts for it. */
  Side block = (collective == COLLECTIVE_scatter) == (player->comm_rank == f->root) ? s : r;
  block = block.count ? block : s.count ? s : r;
  switch (collective) {
  case COLLECTIVE_barrier: return request ? PMPI_Ibarrier(comm, request) : PMPI_Barrier(comm);
  case COLLECTIVE_bcast: return LAUNCH(Bcast, bcast, out, s.count, s.type, f->root);
  case COLLECTIVE_reduce: return LAUNCH(Reduce, reduce, in, out, s.count, s.type, MPI_SUM, f->root);
  case COLLECTIVE_allreduce: return LAUNCH(Allreduce, allreduce, in, out, s.count, s.type, MPI_SUM);
  case COLLECTIVE_scan: return LAUNCH(Scan, scan, in, out, s.count, s.type, MPI_SUM);
  case COLLECTIVE_exscan: return LAUNCH(Exscan, exscan, in, out, s.count, s.type, MPI_SUM);
  case COLLECTIVE_reduce_scatter: return LAUNCH(Reduce_scatter, reduce_scatter, in, out, s.counts, s.type, MPI_SUM);
  case COLLECTIVE_reduce_scatter_block:
    return LAUNCH(Reduce_scatter_block, reduce_scatter_block, in, out, s.count, s.type, MPI_SUM);
  case COLLECTIVE_gather:
    return LAUNCH(Gather, gather, in, block.count, block.type, out, block.count, block.type, f->root);
  case COLLECTIVE_scatter:
    return LAUNCH(Scatter, scatter, in, block.count, block.type, out, block.count, block.type, f->root);
  case COLLECTIVE_allgather:
    return LAUNCH(Allgather, allgather, in, block.count, block.type, out, block.count, block.type);
  case COLLECTIVE_alltoall:
    return LAUNCH(Alltoall, alltoall, in, block.count, block.type, out, block.count, block.type);
  case COLLECTIVE_gatherv:
    return LAUNCH(Gatherv, gatherv, in, s.count, s.type, out, r.counts, r.displacements, r.type, f->root);
  case COLLECTIVE_scatterv:
    return LAUNCH(Scatterv, scatterv, in, s.counts, s.displacements, s.type, out, r.count, r.type, f->root);
  case COLLECTIVE_allgatherv:
    return LAUNCH(Allgatherv, allgatherv, in, s.count, s.type, out, r.counts, r.displacements, r.type);
  default:
    return LAUNCH(Alltoallv, alltoallv, in, s.counts, s.displacements, s.type, out, r.counts, r.displacements, r.type);
  }
}

bool play_collective(Player *player, const Line *line)
{
  const char *name = line->words[0];
  bool nonblocking = *name == 'i' || *name == 'I';
  for (int collective = 0; collective < COLLECTIVE_COUNT; collective++) {
    const TracedCollective *form = &traced_collectives[collective];
    if (!form->name || strcasecmp(name + nonblocking, form->name) != 0)
      continue;
    Fields fields = read_fields(player, line, form->fields);
    launch((Collective)collective, &fields, player,
           nonblocking ? player_expect(player, TRACED_NOBODY, TRACED_NOBODY, player->collectives++, fields.memory)
                       : NULL);
    if (!nonblocking)
      free(fields.memory);
    if (fields.flops > 0)
      compute_flops(fields.flops);
    return true;
  }
  return false;
}
