#include "smpi/core/milestone.h"

#include "base/vector.h"

typedef void Subscriber(void);

static VECTOR(Subscriber *) subscribers[MILESTONE_COUNT];

void milestone_subscribe(Milestone milestone, void (*reached)(void)) { VECTOR_PUSH(subscribers[milestone], reached); }

void milestone_reach(Milestone milestone)
{
  for (size_t i = 0; i < subscribers[milestone].count; i++)
    subscribers[milestone].items[i]();
}
