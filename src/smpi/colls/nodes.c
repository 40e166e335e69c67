#include "smpi/colls/nodes.h"

BlockTable nodes_table(Coll *c, int holder)
{
  int nodes = c->rank == holder ? coll_nodes(c).count : 0;
  MPI_Count *counts = coll_array(c, nodes, 2 * sizeof *counts), *displacements = counts + nodes, total = 0;
  for (int node = 0; node < nodes; node++) {
    displacements[node] = total;
    total += counts[node] = coll_team_of_node(c, node).size * c->bytes;
  }
  return (BlockTable){.counts = COUNTS(counts), .displacements = COUNTS(displacements)};
}

void nodes_arrange(Coll *c, Buffer by_rank, Buffer by_node, bool back)
{
  for (int node = 0; node < coll_nodes(c).count; node++) {
    Team team = coll_team_of_node(c, node);
    for (int i = 0; i < team.size; i++, by_node = buffer_after(by_node, c->bytes)) {
      Buffer ranked = buffer_window(by_rank, team_member(team, i) * c->bytes, c->bytes);
      Buffer arranged = buffer_window(by_node, 0, c->bytes);
      coll_copy_free(c, back ? ranked : arranged, back ? arranged : ranked);
    }
  }
}
