/* A broadcast in which early ranks do not wait for late ones: each tells the root that it has arrived, and the root
 * serves those that have, chain by chain. */
#include "smpi/colls/bcast/bcast.h"

enum { ARRIVAL_LANE = 1, HEADER_LANE, DATA_LANE };
enum { SWEEPS = 3, LEAST_HEADER_BYTES = 1024 * sizeof(int) };

/* The root chooses the segment, since the ranks' datatypes may differ. */
typedef struct {
  int64_t segment_bytes;
  int length;
  int ranks[]; /* rising */
} Header;

static int by_rank(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

static size_t header_bytes(int length)
{
  return GREATER(sizeof(Header) + (size_t)length * sizeof(int), (size_t)LEAST_HEADER_BYTES);
}

static void list_arrivals(Coll *c, Header *chain)
{
  for (Notice notice; (notice = coll_probe(c, false)).from != MPI_UNDEFINED;) {
    coll_irecv(c, buffer_hollow(1), notice.from);
    chain->ranks[chain->length++] = notice.from;
  }
}

/* Each sweep probes in vain for every rank that is still missing. */
static void form_chain(Coll *c, Header *chain, int unserved)
{
  c->lane = ARRIVAL_LANE;
  chain->length = 0;
  coll_probe(c, true);
  for (int sweep = 0; sweep < SWEEPS; sweep++) {
    list_arrivals(c, chain);
    coll_charge_probes(unserved - chain->length);
  }
  coll_wait_all(c);
  qsort(chain->ranks, (size_t)chain->length, sizeof(int), by_rank);
}

static void pass_on(Coll *c, const Header *chain, int from, int to)
{
  c->lane = HEADER_LANE;
  if (to != NOBODY)
    coll_send(c, buffer_of_bytes(chain, (int64_t)header_bytes(chain->length)), to);
  c->lane = DATA_LANE;
  bcast_relay(c, c->recv, chain->segment_bytes, from, to);
}

static void serve(Coll *c)
{
  Header *chain = xcalloc(1, header_bytes(c->size));
  int64_t element = c->recv.type->size;
  chain->segment_bytes = GREATER(c->segment_bytes / element, 1) * element;
  for (int unserved = c->size - 1; unserved > 0; unserved -= chain->length) {
    form_chain(c, chain, unserved);
    pass_on(c, chain, NOBODY, chain->ranks[0]);
  }
  free(chain);
}

static void join(Coll *c)
{
  c->lane = ARRIVAL_LANE;
  coll_send(c, buffer_hollow(1), c->root);
  c->lane = HEADER_LANE;
  Notice notice = coll_probe(c, true);
  Header *chain = xmalloc((size_t)notice.bytes);
  coll_recv(c, buffer_of_bytes(chain, notice.bytes), notice.from);
  const int *mine = bsearch(&c->rank, chain->ranks, (size_t)chain->length, sizeof(int), by_rank);
  pass_on(c, chain, notice.from, mine + 1 < chain->ranks + chain->length ? mine[1] : NOBODY);
  free(chain);
}

void bcast_arrival_aware(Coll *c)
{
  uint16_t lane = c->lane;
  if (c->rank == c->root)
    serve(c);
  else
    join(c);
  c->lane = lane;
}
