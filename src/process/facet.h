/* State that a real process keeps in libc or the kernel, such as its working directory or the seed of rand().
 *
 * Each kind is a Facet. A process gets the state of a facet when it first uses it, so one that uses none pays nothing,
 * in memory or at a switch. Facets go in and out of place with the globals. */
#pragma once

#include "process/globals.h"

/* Any of the functions may be NULL. */
typedef struct {
  size_t bytes;
  void (*create)(void *state); /* it starts zeroed */
  void (*leave)(void *state);  /* puts back what a process without this facet must find */
  void (*enter)(void *state);
  void (*destroy)(void *state); /* after `leave` */
} Facet;

typedef struct FacetState {
  const Facet *facet;
  struct FacetState *next;
  max_align_t state[];
} FacetState;

/* The state of the process whose globals are in place; NULL when it has none. */
static inline void *facet_find(const Facet *facet)
{
  for (FacetState *node = globals_in_place ? globals_in_place->facets : NULL; node; node = node->next)
    if (node->facet == facet)
      return node->state;
  return NULL;
}

void *facet_create(const Facet *facet) COLD;

/* Like facet_find(), but creates the state. */
static inline void *facet_state(const Facet *facet)
{
  void *state = facet_find(facet);
  return state ? state : facet_create(facet);
}

void facets_leave(Globals *globals);
void facets_enter(Globals *globals);
/* The globals must be in place. */
void facets_destroy(Globals *globals);
