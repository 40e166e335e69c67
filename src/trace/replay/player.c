/* Plays a rank's lines of a time-independent trace. */
#include "trace/replay/player.h"

#include "base/hash.h"
#include "base/pool.h"
#include "base/text.h"
#include "process/compute.h"
#include "smpi/entries/environment.h"
#include "smpi/entries/point_to_point.h"
#include "smpi/p2p/bsend.h"
#include "smpi/p2p/endpoint.h"
#include "trace/independent.h"
#include "trace/replay/replay.h"

#include <limits.h>
#include <stdio.h>
#include <strings.h>

typedef struct {
  ListNode node;
  int from, to, tag;
  MPI_Request request;
  void *memory;
} Operation;

static int rank_count; /* of the trace; any further ranks of the run stay idle */
static bool charges_computation;
static Map groups; /* by number; 0 is all the trace's ranks */

/* ---- Datatypes and communicators ---- */

static MPI_Datatype hollow_type(int size)
{
  static const MPI_Datatype models[] = {MPI_UINT8_T, MPI_SHORT,       MPI_INT,
                                        MPI_DOUBLE,  MPI_LONG_DOUBLE, MPI_C_LONG_DOUBLE_COMPLEX};
  static MPI_Datatype handles[LENGTH(models)];
  int index = __builtin_ctz((unsigned)size);
  if (!handles[index]) {
    Datatype *type = xmemdup(datatype_hollow(models[index]), sizeof *type);
    object_register(&type->object, OBJECT_DATATYPE);
    handles[index] = type->object.handle;
  }
  return handles[index];
}

MPI_Datatype player_type(const Player *player, const Line *line, size_t index)
{
  /* The sizes of SimGrid's types, by their numbers from -1 on. */
  static const uint8_t sizes[] = {1,  8, 4,  1,  2, 8, 4,  1,  8,  1,  1, 2,  4,  8,  8, 16, 4,  1,  1, 2, 4,
                                  8,  1, 2,  4,  8, 8, 16, 32, 8,  8,  8, 16, 16, 8,  8, 8,  16, 16, 4, 4, 8,
                                  16, 8, 16, 16, 4, 2, 4,  8,  16, 32, 1, 8,  16, 32, 1, 1,  1,  8,  8};
  int64_t number = index < line->count ? line_whole(line, index, -1, (int64_t)LENGTH(sizes) - 2) : player->default_type;
  return hollow_type(sizes[number + 1]);
}

static void define_group(const Line *line)
{
  int64_t number = line_whole(line, 1, 1, INT_MAX);
  int *members = xcalloc(line->count, sizeof *members), size = 0;
  Map seen = {0};
  do {
    members[size] = (int)line_whole(line, (size_t)size + 2, 0, (int64_t)rank_table.count - 1);
    map_put(&seen, (uint64_t)members[size++], true);
  } while ((size_t)size + 2 < line->count);
  if (seen.used != (size_t)size)
    fatal_at(line_place(line), "the group has a rank twice");
  map_put(&groups, (uint64_t)number, (uintptr_t)group_of_members(members, size));
  map_destroy(&seen);
  free(members);
}

/* The ranks agree on a communicator by its numbers alone, so making one takes no messages. */
static const Comm *find_comm(const Player *player, const Line *line, unsigned label, unsigned group_number)
{
  static Map contexts, comms;
  uint64_t name = (uint64_t)label << 32 | group_number, key = hash_pair(name, (uint64_t)player->rank);
  if (!map_get(&comms, key)) {
    Group *group = (Group *)(uintptr_t)map_get(&groups, group_number);
    int rank = group ? group_rank_of(group, player->rank) : MPI_UNDEFINED;
    if (rank == MPI_UNDEFINED)
      fatal_at(line_place(line), "rank %d is in no group %u", player->rank, group_number);
    if (!map_get(&contexts, name))
      map_put(&contexts, name, comm_new_context());
    map_put(&comms, key, (uintptr_t)comm_create(group_retain(group), rank, (uint32_t)map_get(&contexts, name), NULL));
  }
  return (const Comm *)(uintptr_t)map_get(&comms, key);
}

/* Takes a last word "comm=LABEL" or "comm=LABEL:GROUP" off the line. */
static void choose_comm(Player *player, Line *line)
{
  char *text = line->count > 1 ? (char *)text_after(line->words[line->count - 1], "comm=") : NULL;
  const Comm *comm = rank_current()->world;
  long long label = UINT_MAX, group = 0;
  if (text) {
    line->count--;
    if (!text_to_integer(strsep(&text, ":"), 0, UINT_MAX, &label) ||
        (text && !text_to_integer(text, 0, INT_MAX, &group)))
      fatal_at(line_place(line), "a communicator is written comm=NUMBER or comm=NUMBER:GROUP");
  }
  if (label != UINT_MAX || comm->group->size != rank_count)
    comm = find_comm(player, line, (unsigned)label, (unsigned)group);
  player->comm = comm->object.handle;
  player->comm_rank = comm->rank;
  player->comm_size = comm->group->size;
}

/* ---- Requests ---- */

MPI_Request *player_expect(Player *player, int from, int to, int tag, void *memory)
{
  Operation *operation = pool_take(sizeof *operation);
  *operation = (Operation){.from = from, .to = to, .tag = tag, .memory = memory};
  list_append(&player->pending, &operation->node);
  return &operation->request;
}

static void drop_if_over(Player *player, Operation *operation)
{
  if (operation->request != MPI_REQUEST_NULL)
    return;
  list_remove(&player->pending, &operation->node);
  free(operation->memory);
  pool_give(operation, sizeof *operation);
}

/* SimGrid may name a wildcard receive by the message that it took. NULL when an earlier test has ended it. */
static Operation *find_operation(const Player *player, const Line *line)
{
  int64_t from = line_whole(line, 1, INT_MIN, INT_MAX), to = line_whole(line, 2, INT_MIN, INT_MAX);
  int64_t tag = line_whole(line, 3, INT_MIN, INT_MAX);
  Operation *wild = NULL;
  LIST_FOR_EACH (node, player->pending) {
    Operation *operation = CONTAINER_OF(node, Operation, node);
    if (operation->from == from && operation->to == to && operation->tag == tag)
      return operation;
    if (!wild && operation->to == to && to >= 0 && (operation->from == from || operation->from < 0) &&
        (operation->tag == tag || operation->tag < 0))
      wild = operation;
  }
  return wild;
}

enum { WAIT, TEST, CANCEL, FREE };

static void play_on_request(Player *player, const Line *line, unsigned what)
{
  Operation *operation = find_operation(player, line);
  if (!operation)
    return;
  if (what == WAIT)
    PMPI_Wait(&operation->request, MPI_STATUS_IGNORE);
  else if (what == TEST)
    PMPI_Test(&operation->request, &(int){0}, MPI_STATUS_IGNORE);
  else if (what == CANCEL)
    PMPI_Cancel(&operation->request);
  else if (!operation->memory)
    PMPI_Request_free(&operation->request);
  drop_if_over(player, operation);
}

static void play_wait_for_many(Player *player, const Line *line, unsigned only_one)
{
  (void)line;
  VECTOR(MPI_Request) requests = {0};
  LIST_FOR_EACH (node, player->pending)
    VECTOR_PUSH(requests, CONTAINER_OF(node, Operation, node)->request);
  if (!requests.count)
    return;
  if (only_one)
    PMPI_Waitany((int)requests.count, requests.items, &(int){0}, MPI_STATUS_IGNORE);
  else
    PMPI_Waitall((int)requests.count, requests.items, MPI_STATUSES_IGNORE);
  ListNode *node = player->pending.first;
  for (size_t i = 0; node; i++) {
    Operation *operation = CONTAINER_OF(node, Operation, node);
    node = node->next;
    operation->request = requests.items[i];
    drop_if_over(player, operation);
  }
  VECTOR_FREE(requests);
}

/* ---- Messages ---- */

static int read_peer(const Player *player, const Line *line, size_t index, bool receiving)
{
  int peer = (int)line_whole(line, index, TRACED_NOBODY, player->comm_size - 1);
  return peer >= 0 ? peer : receiving && peer != TRACED_NOBODY ? MPI_ANY_SOURCE : MPI_PROC_NULL;
}

static void play_send(Player *player, const Line *line, unsigned mode)
{
  int to = read_peer(player, line, 1, false), tag = (int)line_whole(line, 2, 0, TAG_UPPER_BOUND);
  MPI_Count count = line_whole(line, 3, 0, MOST_COUNT);
  MPI_Datatype type = player_type(player, line, 4);
  if (mode & SEND_BUFFERED && !rank_current()->bsend)
    PMPI_Buffer_attach_c(SEND_BUFFER, (MPI_Count)1 << 60);
  if (mode & SEND_NONBLOCKING)
    (mode & SEND_SYNCHRONOUS ? PMPI_Issend_c
     : mode & SEND_BUFFERED  ? PMPI_Ibsend_c
                             : PMPI_Isend_c)(SEND_BUFFER, count, type, to, tag, player->comm,
                                            player_expect(player, player->rank, to, tag, NULL));
  else
    (mode & SEND_SYNCHRONOUS ? PMPI_Ssend_c
     : mode & SEND_BUFFERED  ? PMPI_Bsend_c
                             : PMPI_Send_c)(SEND_BUFFER, count, type, to, tag, player->comm);
}

/* The sender's size is the one that counts, so a receive has room for any. */
static void play_receive(Player *player, const Line *line, unsigned nonblocking)
{
  int from = read_peer(player, line, 1, true), tag = (int)line_whole(line, 2, TRACED_ANY_TAG, TAG_UPPER_BOUND);
  line_whole(line, 3, -MOST_COUNT, INT64_MAX);
  MPI_Datatype type = player_type(player, line, 4);
  if (nonblocking)
    PMPI_Irecv_c(RECEIVE_BUFFER, 32 * MOST_COUNT, type, from, tag < 0 ? MPI_ANY_TAG : tag, player->comm,
                 player_expect(player, (int)line_whole(line, 1, INT_MIN, INT_MAX), player->rank, tag, NULL));
  else
    PMPI_Recv_c(RECEIVE_BUFFER, 32 * MOST_COUNT, type, from, tag < 0 ? MPI_ANY_TAG : tag, player->comm,
                MPI_STATUS_IGNORE);
}

static void play_exchange(Player *player, const Line *line, unsigned unused)
{
  (void)unused;
  MPI_Count count = line_whole(line, 1, 0, MOST_COUNT);
  int to = read_peer(player, line, 2, false), from = read_peer(player, line, 4, true);
  PMPI_Sendrecv_c(SEND_BUFFER, count, player_type(player, line, 5), to, 0, RECEIVE_BUFFER, 32 * MOST_COUNT,
                  player_type(player, line, 6), from, 0, player->comm, MPI_STATUS_IGNORE);
}

/* ---- The rest ---- */

static void play_init(Player *player, const Line *line, unsigned unused)
{
  (void)unused;
  player->default_type = line->count > 1 ? TRACED_DOUBLE : TRACED_BYTE;
}

static void play_work(Player *player, const Line *line, unsigned sleeping)
{
  (void)player;
  double amount = line_real(line, 1);
  if (sleeping)
    compute_sleep(amount);
  else if (charges_computation && amount > 0)
    compute_flops(amount);
}

static const struct {
  const char *name;
  void (*play)(Player *player, const Line *line, unsigned variant); /* NULL for one that does nothing */
  unsigned variant;
} actions[] = {
    {"compute", play_work, false},
    {"send", play_send, SEND_STANDARD},
    {"recv", play_receive, false},
    {"isend", play_send, SEND_NONBLOCKING},
    {"irecv", play_receive, true},
    {"wait", play_on_request, WAIT},
    {"waitall", play_wait_for_many, false},
    {"waitany", play_wait_for_many, true},
    {"test", play_on_request, TEST},
    {"cancel", play_on_request, CANCEL},
    {"free", play_on_request, FREE},
    {"sendrecv", play_exchange, 0},
    {"ssend", play_send, SEND_SYNCHRONOUS},
    {"bsend", play_send, SEND_BUFFERED},
    {"issend", play_send, SEND_NONBLOCKING | SEND_SYNCHRONOUS},
    {"ibsend", play_send, SEND_NONBLOCKING | SEND_BUFFERED},
    {"sleep", play_work, true},
    {"init", play_init, 0},
    {.name = "finalize"},
    {.name = "location"},
    {.name = "comm_size"},
    {.name = "comm_split"},
    {.name = "comm_dup"},
};

static void play(Player *player, Line *line)
{
  choose_comm(player, line);
  for (size_t i = 0; i < LENGTH(actions); i++) {
    if ((*line->words[0] | ('a' - 'A')) != *actions[i].name || strcasecmp(line->words[0], actions[i].name) != 0)
      continue;
    if (actions[i].play)
      actions[i].play(player, line, actions[i].variant);
    return;
  }
  if (!play_collective(player, line))
    fatal_at(line_place(line), "the action '%s' is unknown, or cannot be replayed", line->words[0]);
}

/* The time that the replay itself takes is not the program's, and traces do not keep the sorts of numbers apart. */
static void load(void)
{
  if (!*settings.replay)
    fatal("this program is run by smpirun -replay FILE");
  rank_count = script_load(settings.replay, (int)rank_table.count, define_group);
  map_put(&groups, 0, (uintptr_t)group_of_range(0, rank_count, 1));
  charges_computation = settings.simulate_computation;
  settings.simulate_computation = settings.check_datatypes = false;
}

int smpi_replay(void)
{
  if (!rank_count)
    load();
  Player player = {.rank = process_current()->id, .default_type = TRACED_BYTE};
  PMPI_Init(NULL, NULL);
  for (Line line; script_next(player.rank, &line);)
    play(&player, &line);
  play_wait_for_many(&player, NULL, false);
  return PMPI_Finalize();
}
