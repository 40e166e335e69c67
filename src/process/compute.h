/* Measures the real time that a process spends in its own code, and charges it to its simulated host.
 * Only one process runs at a time, so there is one stopwatch. */
#pragma once

#include "process/process.h"

extern bool compute_is_timing;

void compute_open(const Platform *platform);

void compute_start_stopwatch(void);
void compute_charge_stopwatch(void);

/* On entering the simulator. Other processes may run before it returns. Returns whether the stopwatch was running. */
static inline bool compute_pause(void)
{
  if (!compute_is_timing)
    return false;
  compute_charge_stopwatch();
  return true;
}

/* On returning to user code, with what compute_pause() returned. */
static inline void compute_resume(Process *process, bool timing)
{
  globals_activate(&process->globals);
  if (timing)
    compute_start_stopwatch();
}

/* The current process computes for as long as this machine would need `seconds` for. */
void compute_for(double seconds);

/* These two are called from user code, and return to it. */
void compute_sleep(double seconds);
double compute_read_clock(void);
