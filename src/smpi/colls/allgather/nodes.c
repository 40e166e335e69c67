/* Allgather in two levels: within each host, and among the hosts. */
#include "smpi/colls/allgather/allgather.h"

/* The blocks of the host that lies so many after this rank's. */
static Buffer host_blocks(const Coll *c, Team node, int hosts_after)
{
  int first = coll_rank_after(c, c->rank - node.rank, hosts_after * node.size);
  return buffer_window(c->recv, first * c->bytes, node.size * c->bytes);
}

static void allgather_within(Coll *c, Team node)
{
  PHASE(c, allgather, .algorithm = "ring", .team = node, .send = c->send, .recv = host_blocks(c, node, 0));
}

void allgather_smp_simple(Coll *c)
{
  Team node = coll_my_node(c);
  allgather_within(c, node);
  PHASE(c, allgather, .algorithm = "spreading_simple", .team = coll_team_of_leaders(c), .send = host_blocks(c, node, 0),
        .recv = c->recv);
  if (node.rank)
    coll_recv(c, c->recv, c->rank - node.rank);
  for (int member = 1; node.rank == 0 && member < node.size; member++)
    coll_send(c, c->recv, c->rank + member);
}

/* Hosts' blocks go round the ring of leaders, and each on down a chain within every host. */
void allgather_smp_ring(Coll *c)
{
  Team node = coll_my_node(c);
  int hosts = c->size / node.size, below = node.rank + 1 < node.size ? c->rank + 1 : NOBODY;
  allgather_within(c, node);
  if (node.rank) {
    for (int step = 1; step < hosts; step++) {
      coll_recv(c, host_blocks(c, node, -step), c->rank - 1);
      coll_send(c, host_blocks(c, node, -step), below);
    }
    return;
  }
  Pending **receives = coll_array(c, hosts, sizeof *receives);
  for (int step = 1; step < hosts; step++)
    receives[step] = coll_irecv(c, host_blocks(c, node, -step), coll_rank_after(c, c->rank, -node.size));
  for (int step = 0; step < hosts; step++) {
    coll_wait(c, receives[step]);
    coll_isend(c, host_blocks(c, node, -step), step + 1 < hosts ? coll_rank_after(c, c->rank, node.size) : NOBODY);
    coll_send(c, host_blocks(c, node, -step), step ? below : NOBODY);
  }
}

/* The ranks of equal place in their hosts form a ring. Each shares what passes with the rest of its host. */
void allgather_loose_rings(Coll *c)
{
  Team node = coll_my_node(c);
  int hosts = c->size / node.size;
  coll_copy(c, coll_recv_block(c, c->rank), c->send);
  for (int step = 0; step < hosts; step++) {
    int origin = coll_rank_after(c, c->rank, -step * node.size);
    Pending *receive = NULL;
    for (int member = 0; member < node.size; member++) {
      int offset = member - node.rank;
      if (offset) {
        coll_irecv(c, coll_recv_block(c, origin + offset), c->rank + offset);
        coll_isend(c, coll_recv_block(c, origin), c->rank + offset);
      } else if (step + 1 < hosts) {
        receive = coll_irecv(c, coll_recv_block(c, coll_rank_after(c, origin, -node.size)),
                             coll_rank_after(c, c->rank, -node.size));
        coll_isend(c, coll_recv_block(c, origin), coll_rank_after(c, c->rank, node.size));
      }
    }
    coll_wait(c, receive);
  }
}

void allgather_mvapich2_smp(Coll *c)
{
  Team node = coll_my_node(c), leaders = coll_team_of_leaders(c);
  bool doubling = is_power_of_two(c->size / node.size) && c->recv.bytes < 524288;
  const char *among_leaders = doubling ? "rdb" : c->recv.bytes <= 81920 ? "bruck" : "ring";
  PHASE(c, gather, .team = node, .send = c->send, .recv = node.rank ? buffer_empty() : host_blocks(c, node, 0));
  PHASE(c, allgather, .algorithm = among_leaders, .team = leaders, .send = host_blocks(c, node, 0), .recv = c->recv);
  PHASE(c, bcast, .team = node, .recv = c->recv);
}
