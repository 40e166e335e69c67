/* collcheck: check one MPI collective against values computed locally.
 *
 * Usage: collcheck [--small] COLLECTIVE [CASE]      (no CASE: every case that applies)
 * With an "i" before the collective, every case uses the nonblocking form.
 * Rank 0 prints "ok COLLECTIVE CASE" or "WRONG COLLECTIVE CASE: detail".
 * Exit status: 0 all correct, 1 something wrong, 2 bad usage. */
#define _DEFAULT_SOURCE 1 /* usleep */
#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
  BCAST,
  REDUCE,
  GATHER,
  GATHERV,
  SCATTER,
  SCATTERV,
  ALLREDUCE,
  SCAN,
  EXSCAN,
  REDUCE_SCATTER,
  REDUCE_SCATTER_BLOCK,
  ALLGATHER,
  ALLGATHERV,
  ALLTOALL,
  ALLTOALLV,
  ALLTOALLW,
  BARRIER,
  NCOLLS
};
static const char *const coll_names[NCOLLS] = {"bcast",
                                               "reduce",
                                               "gather",
                                               "gatherv",
                                               "scatter",
                                               "scatterv",
                                               "allreduce",
                                               "scan",
                                               "exscan",
                                               "reduce_scatter",
                                               "reduce_scatter_block",
                                               "allgather",
                                               "allgatherv",
                                               "alltoall",
                                               "alltoallv",
                                               "alltoallw",
                                               "barrier"};
enum { PLAIN, ROOTS, EMPTY, IN_PLACE, TYPES, ORDER, SPARSE, SUBCOMM, CROSSTALK, SKEW, NONBLOCKING, PERSISTENT, NCASES };
static const char *const case_names[NCASES] = {"plain",     "roots", "empty",       "in-place",
                                               "types",     "order", "sparse",      "subcomm",
                                               "crosstalk", "skew",  "nonblocking", "persistent"};
enum { GUARD = 64, PRIME = 10007, DETAIL = 200, TAG_USER = 7 };

/* One item is `ints` integers, `stride` apart, in `extent` integers of memory.
 * It counts as `units` elements of `type`. */
typedef struct {
  MPI_Datatype type;
  int units, ints, stride, extent;
} Layout;
/* `data` lies inside `mem`, between guards; `want` is what `mem` must hold afterwards. */
typedef struct {
  int *mem, *want, *data;
  size_t len;
  Layout lay;
} Buffer;
/* The arguments of one call; `salt` makes its data differ from any other call's. */
typedef struct {
  int coll, count, root, in_place, sparse, rank, size, salt;
  int form;            /* PLAIN, NONBLOCKING or PERSISTENT */
  MPI_Comm comm, side; /* `side` keeps our own messages away from the traffic under test */
  MPI_Op op;
  Layout send, recv;
} Call;
/* One call under way, with its per-peer counts and displacements. */
typedef struct {
  Call c;
  Buffer s, r;
  int *scount, *sdispl, *rcount, *rdispl;
  MPI_Datatype *types; /* of alltoallw: those to send, then those to receive */
} Run;

static char detail[DETAIL]; /* this rank's first failure in the current case */
static Layout single, quad, strided, matrix;
static MPI_Op strided_sum, matrix_product;
static int calls_made, small;

static int is_rooted(int k) { return k <= SCATTERV; }
static int is_reduction(int k) { return k == REDUCE || (k >= ALLREDUCE && k <= REDUCE_SCATTER_BLOCK); }
static int is_gather(int k) { return k == GATHER || k == GATHERV || k == ALLGATHER || k == ALLGATHERV; }
static int is_scatter(int k) { return k == SCATTER || k == SCATTERV; }
static int is_reduce_scatter(int k) { return k == REDUCE_SCATTER || k == REDUCE_SCATTER_BLOCK; }
static int is_exchange(int k) { return k >= ALLTOALL && k <= ALLTOALLW; }
static int has_displacements(int k)
{
  return k == GATHERV || k == SCATTERV || k == ALLGATHERV || k == ALLTOALLV || k == ALLTOALLW;
}

__attribute__((format(printf, 2, 3))) static void fail(const Call *c, const char *format, ...)
{
  if (detail[0])
    return;
  int n = snprintf(detail, DETAIL, "rank %d of %d, count %d, root %d: ", c->rank, c->size, c->count, c->root);
  va_list args;
  va_start(args, format);
  vsnprintf(detail + n, (size_t)(DETAIL - n), format, args);
  va_end(args);
}

static int *new_ints(size_t n)
{
  int *p = calloc(n + 1, sizeof *p);
  if (!p)
    abort();
  return p;
}

/* ---- Data and operators ---- */

/* Integer `i` of the block that rank `from` holds for rank `to`. */
static int value(const Call *c, int from, int to, int i)
{
  unsigned h = (unsigned)c->salt;
  h = ((h * 7919u + (unsigned)from) * 104729u + (unsigned)to) * 1299709u + (unsigned)i;
  h = (h ^ h >> 15) * 1000000007u;
  return (int)((h ^ h >> 13) % PRIME);
}

/* b = a * b for 2x2 matrices modulo PRIME: associative, not commutative. */
static void multiply(const int *a, int *b)
{
  int p[4];
  for (int i = 0; i < 4; i++)
    p[i] = (int)(((long long)a[i & 2] * b[i & 1] % PRIME + (long long)a[i | 1] * b[i | 2] % PRIME) % PRIME);
  memcpy(b, p, sizeof p);
}

static void apply_product(void *in, void *inout, int *len, MPI_Datatype *type)
{
  (void)type;
  for (int i = 0; i < *len; i++)
    multiply((int *)in + 4 * i, (int *)inout + 4 * i);
}

static size_t offset(const Layout *l, int item, int j)
{
  return (size_t)item * (size_t)l->extent + (size_t)(j * l->stride);
}

static void apply_sum(void *in, void *inout, int *len, MPI_Datatype *type)
{
  (void)type;
  for (int i = 0; i < *len; i++)
    for (int j = 0; j < strided.ints; j++)
      ((unsigned *)inout)[offset(&strided, i, j)] += ((unsigned *)in)[offset(&strided, i, j)];
}

/* Integer `i` of the reduction, in rank order, of the ranks' blocks for `to`. */
static int reduced(const Call *c, int to, int i)
{
  int sum = 0, product[4] = {1, 0, 0, 1}, factor[4];
  for (int from = c->coll == SCAN ? c->rank : c->coll == EXSCAN ? c->rank - 1 : c->size - 1; from >= 0; from--) {
    sum += value(c, from, to, i);
    if (c->op != matrix_product)
      continue;
    for (int j = 0; j < 4; j++)
      factor[j] = value(c, from, to, i - i % 4 + j);
    multiply(factor, product);
  }
  return c->op == matrix_product ? product[i % 4] : sum;
}

/* ---- Guarded buffers ---- */

/* The negative filler differs by rank and buffer, so a copied gap shows. */
static Buffer new_buffer(Layout lay, int items, int filler)
{
  size_t len = offset(&lay, items, 0) + 2 * GUARD;
  Buffer b = {new_ints(len), new_ints(len), NULL, len, lay};
  b.data = b.mem + GUARD;
  for (size_t i = 0; i < len; i++)
    b.mem[i] = b.want[i] = filler;
  return b;
}

/* Write block (from, to) at item `at` of `image`; from < 0 means the reduction. */
static void put(const Call *c, const Layout *l, int *image, int at, int items, int from, int to)
{
  for (int i = 0; i < items * l->ints; i++)
    image[GUARD + offset(l, at + i / l->ints, i % l->ints)] = from < 0 ? reduced(c, to, i) : value(c, from, to, i);
}

static void expect(const Call *c, Buffer *b, int at, int items, int from, int to)
{
  put(c, &b->lay, b->want, at, items, from, to);
}

static void provide(const Call *c, Buffer *b, int at, int items, int to)
{
  put(c, &b->lay, b->mem, at, items, c->rank, to);
  put(c, &b->lay, b->want, at, items, c->rank, to);
}

/* Compare and free; integers skip_from..skip_to-1 of the data are unspecified. */
static void check(const Call *c, Buffer *b, const char *name, size_t skip_from, size_t skip_to)
{
  for (size_t i = 0; i < b->len; i++) {
    if (b->mem[i] == b->want[i] || (i >= GUARD + skip_from && i < GUARD + skip_to))
      continue;
    const char *part = i < GUARD || i >= b->len - GUARD ? "guard" : b->want[i] < 0 ? "gap" : "data";
    fail(c, "%s buffer %s at int %ld is %d, expected %d", name, part, (long)i - GUARD, b->mem[i], b->want[i]);
    break;
  }
  free(b->mem);
  free(b->want);
}

/* ---- One call: prepare, start, finish ---- */

/* Items that `from` sends to `to`; uneven where allowed, symmetric for in-place alltoallv. */
static int block(const Call *c, int from, int to)
{
  int k = c->coll;
  if (!c->count || (!has_displacements(k) && k != REDUCE_SCATTER))
    return c->count;
  int kind = (is_gather(k) ? from : is_exchange(k) ? from + to * (c->in_place ? 1 : 2) : to) % 3;
  return c->sparse ? c->count * kind * kind : c->count + kind;
}

static int uses_in_place(const Call *c) { return c->in_place && (!is_rooted(c->coll) || c->rank == c->root); }

/* Fill the buffers and their expected images. Counts and displacements are in items here. */
static void fill(Run *x)
{
  const Call *c = &x->c;
  int k = c->coll, me = c->rank, at_root = me == c->root, in_place = uses_in_place(c);
  Buffer *input = k == BCAST || (in_place && !is_scatter(k)) ? &x->r : &x->s;
  if (is_exchange(k) || is_reduce_scatter(k) || (is_scatter(k) && at_root))
    for (int p = 0; p < c->size; p++)
      provide(c, input, x->sdispl[p], x->scount[p], p);
  else if (is_gather(k))
    provide(c, input, in_place ? x->rdispl[me] : 0, x->rcount[me], 0);
  else if (is_reduction(k) || at_root)
    provide(c, input, 0, c->count, 0);

  if (is_exchange(k) || (is_gather(k) && (!is_rooted(k) || at_root)))
    for (int p = 0; p < c->size; p++)
      expect(c, &x->r, x->rdispl[p], x->rcount[p], p, is_exchange(k) ? me : 0);
  else if (is_reduce_scatter(k))
    expect(c, &x->r, 0, x->scount[me], -1, me);
  else if (is_reduction(k) && (k != REDUCE || at_root))
    expect(c, &x->r, 0, c->count, -1, 0);
  else if (k == BCAST)
    expect(c, &x->r, 0, c->count, c->root, 0);
  else if (is_scatter(k) && !in_place)
    expect(c, &x->r, 0, x->rcount[0], c->root, me);
}

/* Turns items into the units that the call takes. */
static void convert_tables(Run *x)
{
  const Call *c = &x->c;
  x->types = (MPI_Datatype *)new_ints(2 * (size_t)c->size * sizeof(MPI_Datatype) / sizeof(int));
  for (int p = 0; p < c->size; p++) {
    x->scount[p] *= c->send.units;
    x->rcount[p] *= c->recv.units;
    x->sdispl[p] *= c->coll == ALLTOALLW ? c->send.extent * (int)sizeof(int) : c->send.units;
    x->rdispl[p] *= c->coll == ALLTOALLW ? c->recv.extent * (int)sizeof(int) : c->recv.units;
    x->types[p] = c->send.type;
    x->types[c->size + p] = c->recv.type;
  }
}

static Run prepare(Call c)
{
  c.salt = ++calls_made;
  int k = c.coll, n = c.size, *table = new_ints(4 * (size_t)n), sitems = 0, ritems = 0;
  int hole = has_displacements(k); /* one unused item after each block */
  if (k == BCAST && c.rank == c.root)
    c.recv = c.send;
  Run x = {.c = c, .scount = table, .sdispl = table + n, .rcount = table + 2 * n, .rdispl = table + 3 * n};
  for (int p = 0; p < n; p++) {
    x.sdispl[p] = sitems;
    x.rdispl[p] = ritems;
    sitems += (x.scount[p] = block(&c, c.rank, p)) + hole;
    ritems += (x.rcount[p] = block(&c, p, c.rank)) + hole;
  }
  if (is_gather(k))
    sitems = x.scount[0];
  else if (is_scatter(k) || is_reduce_scatter(k))
    ritems = c.in_place && !is_scatter(k) ? sitems : x.rcount[0];
  else if (!is_exchange(k))
    sitems = ritems = c.count;
  if (is_rooted(k) && is_gather(k) && c.rank != c.root)
    ritems = 0;
  if (is_scatter(k) && c.rank != c.root)
    sitems = 0;
  x.s = new_buffer(c.send, sitems, -1000000 - c.rank);
  x.r = new_buffer(c.recv, ritems, -2000000 - c.rank);
  fill(&x);
  convert_tables(&x);
  return x;
}

#define CALL(Name, name, ...)                                            \
  (c->form == PLAIN         ? MPI_##Name(__VA_ARGS__, c->comm)           \
   : c->form == NONBLOCKING ? MPI_I##name(__VA_ARGS__, c->comm, request) \
                            : MPI_##Name##_init(__VA_ARGS__, c->comm, MPI_INFO_NULL, request))

static int start(Run *x, MPI_Request *request)
{
  const Call *c = &x->c;
  void *s = x->s.data, *r = x->r.data;
  if (uses_in_place(c))
    *(is_scatter(c->coll) ? &r : &s) = MPI_IN_PLACE;
  int sn = x->scount[0], rn = x->rcount[0], root = c->root;
  MPI_Datatype st = c->send.type, rt = c->recv.type;
  switch (c->coll) {
  case BCAST: return CALL(Bcast, bcast, r, rn, rt, root);
  case REDUCE: return CALL(Reduce, reduce, s, r, rn, rt, c->op, root);
  case GATHER: return CALL(Gather, gather, s, sn, st, r, rn, rt, root);
  case GATHERV: return CALL(Gatherv, gatherv, s, sn, st, r, x->rcount, x->rdispl, rt, root);
  case SCATTER: return CALL(Scatter, scatter, s, sn, st, r, rn, rt, root);
  case SCATTERV: return CALL(Scatterv, scatterv, s, x->scount, x->sdispl, st, r, rn, rt, root);
  case ALLREDUCE: return CALL(Allreduce, allreduce, s, r, rn, rt, c->op);
  case SCAN: return CALL(Scan, scan, s, r, rn, rt, c->op);
  case EXSCAN: return CALL(Exscan, exscan, s, r, rn, rt, c->op);
  case REDUCE_SCATTER: return CALL(Reduce_scatter, reduce_scatter, s, r, x->scount, rt, c->op);
  case REDUCE_SCATTER_BLOCK: return CALL(Reduce_scatter_block, reduce_scatter_block, s, r, rn, rt, c->op);
  case ALLGATHER: return CALL(Allgather, allgather, s, sn, st, r, rn, rt);
  case ALLGATHERV: return CALL(Allgatherv, allgatherv, s, sn, st, r, x->rcount, x->rdispl, rt);
  case ALLTOALL: return CALL(Alltoall, alltoall, s, sn, st, r, rn, rt);
  case ALLTOALLV: return CALL(Alltoallv, alltoallv, s, x->scount, x->sdispl, st, r, x->rcount, x->rdispl, rt);
  default:
    return CALL(Alltoallw, alltoallw, s, x->scount, x->sdispl, x->types, r, x->rcount, x->rdispl, x->types + c->size);
  }
}

static void finish(Run *x)
{
  const Call *c = &x->c;
  /* In-place reduce_scatter leaves the input beyond the result unspecified, and exscan all of rank 0's result. */
  int no_result = c->coll == EXSCAN && c->rank == 0,
      unspecified = no_result || (is_reduce_scatter(c->coll) && c->in_place);
  check(c, &x->r, "receive", no_result ? 0 : offset(&c->recv, x->rcount[0], 0), unspecified ? x->r.len - 2 * GUARD : 0);
  check(c, &x->s, "send", 0, 0);
  free(x->scount);
  free(x->types);
}

/* A persistent call runs twice. */
static void complete(const Call *c, MPI_Request *request)
{
  for (int round = 0; c->form == PERSISTENT && round < 2; round++) {
    MPI_Start(request);
    MPI_Wait(request, MPI_STATUS_IGNORE);
  }
  if (c->form == PERSISTENT)
    MPI_Request_free(request);
  MPI_Wait(request, MPI_STATUS_IGNORE);
}

/* Nobody may leave before rank `count % size` enters. That rank listens for a while
 * before entering, and must not hear the notice that the others send on leaving. */
static void run_barrier(const Call *c)
{
  int late = c->count % c->size, early = 0;
  for (int i = 0; c->rank == late && i < 10 && !early; i++) {
    usleep(2000);
    MPI_Iprobe(MPI_ANY_SOURCE, 0, c->side, &early, MPI_STATUS_IGNORE);
  }
  if (early)
    fail(c, "another rank left the barrier before this one entered");
  MPI_Request request = MPI_REQUEST_NULL;
  if ((c->form == PLAIN         ? MPI_Barrier(c->comm)
       : c->form == NONBLOCKING ? MPI_Ibarrier(c->comm, &request)
                                : MPI_Barrier_init(c->comm, MPI_INFO_NULL, &request)) != MPI_SUCCESS)
    fail(c, "call returned an error");
  complete(c, &request);
  if (c->rank != late)
    MPI_Send(NULL, 0, MPI_INT, late, 0, c->side);
  for (int p = 0; c->rank == late && p < c->size; p++)
    if (p != late)
      MPI_Recv(NULL, 0, MPI_INT, p, 0, c->side, MPI_STATUS_IGNORE);
}

/* Nonblocking collectives start two calls at once and complete them in reverse order. */
static void run(Call c, int count)
{
  c.count = count;
  if (c.coll == BARRIER) {
    run_barrier(&c);
    return;
  }
  int n = c.form == NONBLOCKING ? 2 : 1;
  Run x[2];
  MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  for (int i = 0; i < n; i++)
    x[i] = prepare(c);
  for (int i = 0; i < n; i++)
    if (start(&x[i], &requests[i]) != MPI_SUCCESS)
      fail(&c, "call returned an error");
  while (n--) {
    complete(&c, &requests[n]);
    finish(&x[n]);
  }
}

/* ---- Cases ---- */

/* Small counts, then one beyond the usual eager and segment thresholds. */
static void run_counts(Call c)
{
  int large = is_rooted(c.coll) || c.coll == ALLREDUCE ? 70001 : 3001;
  if (!is_rooted(c.coll) && c.size > 40)
    large = large * 40 / c.size * 40 / c.size; /* work grows as size^2 */
  int counts[] = {1, 7, small ? 67 : 1000, large / c.send.ints | 1};
  for (int i = 0; i < (small ? 3 : 4); i++)
    run(c, counts[i]);
}

static Call with_types(Call c, Layout send, Layout recv, MPI_Op op)
{
  c.send = send;
  c.recv = recv;
  c.op = op;
  return c;
}

static Call with_root(Call c, int root)
{
  c.root = root;
  return c;
}

static void case_types(Call c)
{
  run_counts(with_types(c, strided, strided, strided_sum));
  if (is_reduction(c.coll))
    return;
  run_counts(with_types(c, strided, quad, c.op));
  run_counts(with_types(c, quad, strided, c.op));
}

static void case_subcomm(Call c)
{
  MPI_Comm_split(c.comm, c.rank % 2, c.size - c.rank, &c.comm);
  MPI_Comm_rank(c.comm, &c.rank);
  MPI_Comm_size(c.comm, &c.size);
  MPI_Comm_dup(c.comm, &c.side);
  c.root %= c.size;
  run_counts(c);
  MPI_Comm_free(&c.side);
  MPI_Comm_free(&c.comm);
}

/* First a wildcard receive, then an unreceived message, stays pending across the collective. */
static void case_crosstalk(Call c)
{
  int next = (c.rank + 1) % c.size, previous = (c.rank + c.size - 1) % c.size;
  for (int send_first = 0; send_first < 2; send_first++) {
    int out = 424200 + c.rank, in = -1;
    MPI_Request request;
    MPI_Status status;
    if (send_first)
      MPI_Isend(&out, 1, MPI_INT, next, TAG_USER, c.comm, &request);
    else
      MPI_Irecv(&in, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, c.comm, &request);
    run_counts(c);
    if (send_first)
      MPI_Recv(&in, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, c.comm, &status);
    else
      MPI_Send(&out, 1, MPI_INT, next, TAG_USER, c.comm);
    MPI_Wait(&request, send_first ? MPI_STATUS_IGNORE : &status);
    if (in != 424200 + previous || status.MPI_SOURCE != previous || status.MPI_TAG != TAG_USER)
      fail(&c, "user receive got %d from rank %d with tag %d", in, status.MPI_SOURCE, status.MPI_TAG);
  }
}

static void case_skew(Call c)
{
  for (int round = 0; round < (small ? 2 : 6); round++) {
    int place = round % 2 ? c.size - 1 - c.rank : (c.rank * 3 + round) % c.size;
    usleep((unsigned)(place % 16) * 500);
    run(c, round % 3 ? (small ? 67 : 1000) : 7);
    run(c, round % 3 ? (small ? 67 : 1000) : 7);
  }
}

static int applies(int coll, int which)
{
  if (which == ROOTS)
    return is_rooted(coll);
  if (which == ORDER)
    return is_reduction(coll);
  if (which == SPARSE)
    return has_displacements(coll) || coll == REDUCE_SCATTER;
  if (which == IN_PLACE && coll == BCAST)
    return 0;
  return coll != BARRIER || which == PLAIN || which >= SUBCOMM;
}

static void run_case(Call c, int which)
{
  c.in_place = which == IN_PLACE;
  c.sparse = which == SPARSE;
  c.form = which >= NONBLOCKING ? which : c.form;
  if (which != PLAIN)
    c.root = 1 % c.size;
  switch (which) {
  case ROOTS:
    run_counts(with_root(c, c.size - 1));
    run_counts(with_root(c, c.size / 2));
    break;
  case EMPTY: run(c, 0); break;
  case TYPES: case_types(c); break;
  case IN_PLACE:
  case ORDER:
    if (which == IN_PLACE)
      run_counts(with_root(c, 0));
    run_counts(is_reduction(c.coll) ? with_types(c, matrix, matrix, matrix_product) : c);
    break;
  case SUBCOMM: case_subcomm(c); break;
  case CROSSTALK: case_crosstalk(c); break;
  case SKEW: case_skew(c); break;
  default: run_counts(c);
  }
}

/* Collect the first failure at rank 0 by point-to-point; every rank returns 1 if there is one. */
static int verdict(const Call *c, int which)
{
  char other[DETAIL];
  int wrong = 0;
  if (c->rank != 0) {
    MPI_Send(detail, DETAIL, MPI_CHAR, 0, 1, c->side);
    MPI_Recv(&wrong, 1, MPI_INT, 0, 2, c->side, MPI_STATUS_IGNORE);
    return wrong;
  }
  for (int p = 1; p < c->size; p++) {
    MPI_Recv(other, DETAIL, MPI_CHAR, p, 1, c->side, MPI_STATUS_IGNORE);
    if (!detail[0])
      memcpy(detail, other, DETAIL);
  }
  wrong = detail[0] != 0;
  printf("%s %s %s%s%s\n", wrong ? "WRONG" : "ok", coll_names[c->coll], case_names[which], wrong ? ": " : "", detail);
  fflush(stdout);
  for (int p = 1; p < c->size; p++)
    MPI_Send(&wrong, 1, MPI_INT, p, 2, c->side);
  return wrong;
}

static void create_types(void)
{
  single = (Layout){MPI_INT, 1, 1, 1, 1};
  quad = (Layout){MPI_INT, 4, 4, 1, 4};
  strided = (Layout){MPI_DATATYPE_NULL, 1, 4, 2, 7};
  matrix = (Layout){MPI_DATATYPE_NULL, 1, 4, 1, 4};
  MPI_Type_vector(4, 1, 2, MPI_INT, &strided.type);
  MPI_Type_contiguous(4, MPI_INT, &matrix.type);
  MPI_Type_commit(&strided.type);
  MPI_Type_commit(&matrix.type);
  MPI_Op_create(apply_sum, 1, &strided_sum);
  MPI_Op_create(apply_product, 0, &matrix_product);
}

static void free_types(void)
{
  MPI_Type_free(&strided.type);
  MPI_Type_free(&matrix.type);
  MPI_Op_free(&strided_sum);
  MPI_Op_free(&matrix_product);
}

static int find(const char *name, const char *const *names, int n)
{
  while (n-- && strcmp(name, names[n]) != 0) {
  }
  return n;
}

int main(int argc, char **argv)
{
  MPI_Init(&argc, &argv);
  Call c = {.comm = MPI_COMM_WORLD, .op = MPI_SUM};
  MPI_Comm_rank(c.comm, &c.rank);
  MPI_Comm_size(c.comm, &c.size);
  small = argc > 1 && strcmp(argv[1], "--small") == 0;
  argc -= small;
  argv += small;
  c.form = argc > 1 && *argv[1] == 'i' ? NONBLOCKING : PLAIN;
  c.coll = argc == 2 || argc == 3 ? find(argv[1] + (c.form == NONBLOCKING), coll_names, NCOLLS) : -1;
  int only = argc == 3 ? find(argv[2], case_names, NCASES) : -1, wrong = 0;
  if (c.coll < 0 || (argc == 3 && (only < 0 || !applies(c.coll, only)))) {
    if (c.rank == 0)
      fprintf(stderr, "usage: collcheck [--small] COLLECTIVE [CASE that applies to it]\n");
    MPI_Finalize();
    return 2;
  }
  MPI_Comm_dup(c.comm, &c.side);
  create_types();
  c.send = c.recv = single;
  for (int which = 0; which < NCASES; which++) {
    if (!applies(c.coll, which) || (only >= 0 && which != only))
      continue;
    detail[0] = 0;
    calls_made = 1000 * which;
    run_case(c, which);
    wrong |= verdict(&c, which);
  }
  free_types();
  MPI_Comm_free(&c.side);
  MPI_Finalize();
  return wrong;
}
