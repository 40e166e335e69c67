/* Subsets of a call's ranks, and which ranks share a host. */
#include "smpi/colls/coll.h"

typedef struct NodeLayout {
  Nodes nodes;
  int *node_of, *local_rank; /* by rank */
  int *leaders, *starts;     /* by node; `starts` points into `members`, and has one more entry */
  int *members;              /* node by node */
  int storage[];
} NodeLayout;

static void number_nodes(NodeLayout *layout, const Group *group)
{
  Map hosts = {0};
  for (int rank = 0; rank < group->size; rank++) {
    uint64_t host = (uint64_t)rank_with_id(group_member_at(group, rank))->process.host, number = map_get(&hosts, host);
    if (!number) {
      layout->leaders[layout->nodes.count++] = rank;
      map_put(&hosts, host, number = (uint64_t)layout->nodes.count);
    }
    layout->node_of[rank] = (int)number - 1;
    layout->local_rank[rank] = layout->starts[number]++;
  }
  map_destroy(&hosts);
}

static NodeLayout *layout_create(const Group *group)
{
  size_t size = (size_t)group->size;
  NodeLayout *layout = xcalloc(1, sizeof *layout + (5 * size + 1) * sizeof(int));
  *layout = (NodeLayout){.nodes = {.fewest = group->size, .contiguous = true},
                         .node_of = layout->storage,
                         .local_rank = layout->storage + size,
                         .leaders = layout->storage + 2 * size,
                         .members = layout->storage + 3 * size,
                         .starts = layout->storage + 4 * size};
  number_nodes(layout, group);
  for (int node = 0; node < layout->nodes.count; node++) {
    layout->nodes.fewest = LESSER(layout->nodes.fewest, layout->starts[node + 1]);
    layout->nodes.most = GREATER(layout->nodes.most, layout->starts[node + 1]);
    layout->starts[node + 1] += layout->starts[node];
  }
  for (int rank = 0; rank < group->size; rank++) {
    int index = layout->starts[layout->node_of[rank]] + layout->local_rank[rank];
    layout->members[index] = rank;
    layout->nodes.contiguous &= index == rank;
  }
  return layout;
}

/* NULL within a team. */
static const NodeLayout *layout_of(const Coll *c)
{
  if (coll_is_on_team(c))
    return NULL;
  Group *group = c->comm->group;
  if (!group->nodes)
    group->nodes = layout_create(group);
  return group->nodes;
}

Team coll_team_strided(const Coll *c, int first, int size, int stride)
{
  int rank = (c->rank - first) / stride;
  bool member = rank >= 0 && rank < size && first + rank * stride == c->rank;
  return (Team){size, member ? rank : NOBODY, first, stride, NULL};
}

Team coll_team_listed(const Coll *c, const int *members, int size)
{
  int rank = size - 1;
  while (rank >= 0 && members[rank] != c->rank)
    rank--;
  return (Team){size, rank < 0 ? NOBODY : rank, .members = members};
}

Nodes coll_nodes(const Coll *c)
{
  const NodeLayout *layout = layout_of(c);
  return layout ? layout->nodes : (Nodes){c->size, 1, 1, true};
}

int coll_node_of(const Coll *c, int rank)
{
  const NodeLayout *layout = layout_of(c);
  return layout ? layout->node_of[rank] : rank;
}

int coll_local_rank(const Coll *c, int rank)
{
  const NodeLayout *layout = layout_of(c);
  return layout ? layout->local_rank[rank] : 0;
}

Team coll_team_of_node(const Coll *c, int node)
{
  const NodeLayout *layout = layout_of(c);
  if (!layout)
    return coll_team_strided(c, node, 1, 1);
  return (Team){layout->starts[node + 1] - layout->starts[node],
                layout->node_of[c->rank] == node ? layout->local_rank[c->rank] : NOBODY,
                .members = layout->members + layout->starts[node]};
}

Team coll_team_of_leaders(const Coll *c)
{
  const NodeLayout *layout = layout_of(c);
  if (!layout)
    return coll_team_strided(c, 0, c->size, 1);
  return (Team){layout->nodes.count, layout->local_rank[c->rank] ? NOBODY : layout->node_of[c->rank],
                .members = layout->leaders};
}
