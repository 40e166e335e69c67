/* Points of a run at which other parts of the simulator have something to do. */
#pragma once

typedef enum {
  MILESTONE_START,    /* the settings are final and the first ranks exist, but none has run */
  MILESTONE_FINALIZE, /* the current rank is about to return from MPI_Finalize */
  MILESTONE_END,      /* every rank has ended */
  MILESTONE_COUNT
} Milestone;

void milestone_subscribe(Milestone milestone, void (*reached)(void));
void milestone_reach(Milestone milestone);

/* AT_MILESTONE(MILESTONE_END, name) { ... } defines a function and subscribes it, in a file of `runtime_sources`. */
#define AT_MILESTONE(milestone, name)                                                                       \
  static void name(void);                                                                                   \
  __attribute__((constructor)) static void subscribe_##name(void) { milestone_subscribe(milestone, name); } \
  static void name(void)
