/* A power of two of ranks play, and the vector has a block for each. Beyond that, the first ranks pair up, and the odd
 * one of each pair sits out. */
#include "smpi/colls/reduce/reduce.h"

typedef struct {
  int players, pairs;
  Buffer mine, theirs;
} Game;

static bool cuts_in_halves(const Coll *c) { return c->variant == HALVING_OMPI || c->variant == HALVING_RABENSEIFNER; }

/* The element at which a block starts. */
static MPI_Count boundary(const Coll *c, int block, int blocks)
{
  MPI_Count count = buffer_count(c->send), start = 0;
  if (block == blocks)
    return count;
  if (!cuts_in_halves(c))
    return block * (count / blocks) + (c->variant == HALVING_MPICH ? LESSER(block, count % blocks) : 0);
  for (int bit = blocks / 2; bit; bit /= 2) {
    start += block & bit ? count / 2 : 0;
    count = block & bit ? count - count / 2 : count / 2;
  }
  return start;
}

/* What a player is left with after the exchange over `last_bit`. */
static Buffer share(const Coll *c, const Game *game, Buffer vector, int player, int last_bit)
{
  int first = 0, width = game->players;
  for (int bit = 1; bit <= last_bit; bit *= 2) {
    width /= 2;
    first += player & bit ? width : 0;
  }
  MPI_Count start = boundary(c, first, game->players);
  return buffer_elements(vector, start, boundary(c, first + width, game->players) - start);
}

static int rank_of(const Game *game, int player) { return player < game->pairs ? 2 * player : player + game->pairs; }

static void pair_up(Coll *c, const Game *game)
{
  int peer = c->rank ^ 1, odd = c->rank % 2;
  if (!cuts_in_halves(c)) {
    coll_sendrecv(c, game->mine, odd ? peer : NOBODY, game->theirs, odd ? NOBODY : peer);
    if (!odd)
      coll_reduce(c, game->theirs, game->mine);
    return;
  }
  Buffer kept = share(c, game, game->mine, odd, 1), incoming = share(c, game, game->theirs, odd, 1);
  coll_sendrecv(c, share(c, game, game->mine, !odd, 1), peer, incoming, peer);
  coll_reduce(c, incoming, kept);
  (odd ? coll_send : coll_recv)(c, share(c, game, game->mine, 1, 1), peer);
}

static void halve(Coll *c, const Game *game, int player)
{
  for (int bit = 1; bit < game->players; bit *= 2) {
    int peer = rank_of(game, player ^ bit);
    Buffer incoming = share(c, game, game->theirs, player, bit);
    coll_sendrecv(c, share(c, game, game->mine, player ^ bit, bit), peer, incoming, peer);
    coll_reduce(c, incoming, share(c, game, game->mine, player, bit));
  }
}

/* In Rabenseifner's own code, a player that has sent its share goes on with the others that have. */
static void gather(Coll *c, const Game *game, int player, int top)
{
  for (int bit = game->players / 2; bit; bit /= 2) {
    int other = player ^ bit, peer = other == top ? c->root : rank_of(game, other);
    if (!((player ^ top) & bit)) {
      coll_recv(c, share(c, game, game->mine, other, bit), peer);
      continue;
    }
    coll_send(c, share(c, game, game->mine, player, bit), peer);
    if (c->variant != HALVING_RABENSEIFNER)
      return;
  }
}

void reduce_by_halving(Coll *c)
{
  Game game = {.players = power_of_two_within(c->size), .theirs = coll_scratch(c, c->send)};
  game.pairs = c->size - game.players;
  game.mine = c->rank == c->root ? c->recv : coll_scratch(c, c->send);
  coll_copy(c, game.mine, c->send);
  bool paired = c->rank < 2 * game.pairs, root_sits_out = c->root < 2 * game.pairs && c->root % 2;
  int player = !paired ? c->rank - game.pairs : c->rank % 2 ? NOBODY : c->rank / 2;
  if (paired)
    pair_up(c, &game);
  if (player != NOBODY)
    halve(c, &game, player);
  /* Such a root takes over from player 0. */
  if (root_sits_out && (c->rank == 0 || c->rank == c->root)) {
    (c->rank ? coll_recv : coll_send)(c, share(c, &game, game.mine, 0, game.players / 2), c->root - c->rank);
    player = c->rank ? 0 : NOBODY;
  }
  if (player != NOBODY)
    gather(c, &game, player, root_sits_out ? 0 : c->root < 2 * game.pairs ? c->root / 2 : c->root - game.pairs);
}
