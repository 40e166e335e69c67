#include "process/compute.h"

#include "base/settings.h"
#include "kernel/cpu.h"
#include "kernel/event.h"
#include "process/real.h"

/* The thread's CPU clock is slow to read, so only a burst this long is checked against it. */
#define LONG_BURST_SECONDS 1e-4

bool compute_is_timing;

static double burst_start;
static double own_speed;
static double time_off_cpu; /* at the last check */

void compute_open(const Platform *platform)
{
  own_speed = settings.host_speed > 0 ? settings.host_speed : platform_top_speed(platform);
  time_off_cpu = real_seconds(CLOCK_MONOTONIC) - real_seconds(CLOCK_THREAD_CPUTIME_ID);
}

void compute_start_stopwatch(void)
{
  compute_is_timing = true;
  burst_start = real_seconds(CLOCK_MONOTONIC);
}

void compute_charge_stopwatch(void)
{
  double now = real_seconds(CLOCK_MONOTONIC), burst = now - burst_start;
  compute_is_timing = false;
  if (burst > LONG_BURST_SECONDS) {
    double before = time_off_cpu;
    time_off_cpu = now - real_seconds(CLOCK_THREAD_CPUTIME_ID);
    burst -= GREATER(time_off_cpu - before, 0);
  }
  if (burst >= settings.cpu_threshold)
    compute_for(burst);
}

void compute_for(double seconds)
{
  Process *process = process_current();
  process->failed_polls = 0;
  cpu_execute(process->host, seconds * own_speed);
}

/* Returns the time at which the delay began. */
static double delay_user_code(double seconds)
{
  Process *process = process_current();
  bool timing = compute_pause();
  double start = clock_now;
  process->failed_polls = 0;
  actor_sleep(seconds);
  compute_resume(process, timing);
  return start;
}

void compute_sleep(double seconds) { delay_user_code(seconds); }

double compute_read_clock(void) { return delay_user_code(settings.clock_delay); }
