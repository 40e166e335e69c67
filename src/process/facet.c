#include "process/facet.h"

#include "base/memory.h"

#include <pthread.h>
#include <stdlib.h>

/* A process's threads may get here together. */
void *facet_create(const Facet *facet)
{
  static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
  static Globals nobody; /* stands in between the end of one process and the next switch */
  pthread_mutex_lock(&lock);
  Globals *owner = globals_in_place ? globals_in_place : &nobody;
  FacetState *node = owner->facets;
  while (node && node->facet != facet)
    node = node->next;
  if (!node) {
    node = xcalloc(1, sizeof *node + facet->bytes);
    node->facet = facet;
    if (facet->create)
      facet->create(node->state);
    node->next = owner->facets;
    __atomic_store_n(&owner->facets, node, __ATOMIC_RELEASE);
  }
  pthread_mutex_unlock(&lock);
  return node->state;
}

void facets_leave(Globals *globals)
{
  for (FacetState *node = globals->facets; node; node = node->next)
    if (node->facet->leave)
      node->facet->leave(node->state);
}

void facets_enter(Globals *globals)
{
  for (FacetState *node = globals->facets; node; node = node->next)
    if (node->facet->enter)
      node->facet->enter(node->state);
}

void facets_destroy(Globals *globals)
{
  facets_leave(globals);
  for (FacetState *node; (node = globals->facets); free(node)) {
    globals->facets = node->next;
    if (node->facet->destroy)
      node->facet->destroy(node->state);
  }
}
