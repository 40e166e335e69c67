/* Measures the real time that a process spends in its own code, and charges it to its simulated host.
 * Only one process runs at a time, so there is one stopwatch. */
#pragma once

#include "process/boundary.h"
#include "process/process.h"

extern bool compute_is_timing;
/* The processes that are charged for a burst in the middle of a long run of failed polls. */
extern size_t compute_spinners;
/* Unless NULL, it hears of each computation and each sleep of the current process before it begins. */
extern void (*compute_observer)(double flops, double seconds_slept);

void compute_open(const Platform *platform);

void compute_start_stopwatch(void);
void compute_charge_stopwatch(void);
double compute_burst_so_far(void);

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

/* The way into the simulator and back for what is not an MPI call. The caller must be the first thread. */
typedef struct {
  UserState user;
  bool timing;
} Excursion;

Excursion compute_leave_user_code(void);
void compute_return_to_user_code(Excursion excursion);

/* The current process computes for as long as this machine would need `seconds` for, or does this much work. */
void compute_for(double seconds);
void compute_flops(double flops);

/* The CPU time of the first thread between two points, without what other load on the machine adds. */
double compute_mark(void);
double compute_seconds_since(double mark);

/* From here on the stopwatch counts the work of all the threads of the process, until they are parked. */
void compute_count_threads(void);
void compute_park_threads(void);

/* These are called from user code, on any thread, and return to it. */
void compute_sleep(double seconds);
double compute_read_clock(void);
/* The time, with no delay for reading it. */
double compute_peek_clock(void);
