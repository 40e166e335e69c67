#include "process/compute.h"

#include "base/settings.h"
#include "kernel/cpu.h"
#include "kernel/event.h"
#include "process/images.h"
#include "process/real.h"

#include <math.h>

/* The thread's CPU clock is slow to read, so it is read only around a burst this long, and this rarely otherwise. */
#define LONG_BURST_SECONDS 1e-4
/* Once a loop has read the clock very often, a reading lasts this part of the time that it has spun, up to a limit. */
#define CLOCK_SKIP_RATIO (1.0 / 1024)
#define LONGEST_CLOCK_SKIP_SECONDS 1e-3
/* A process that sleeps may be waiting for its threads, which get this much real time at most. */
#define LONGEST_REAL_SLEEP_SECONDS 1e-3
/* Interrupts make the odd turn of any loop look like computation. So a burst does not end a run of polls or clock
 * readings, but takes it back by this many turns. */
enum { TURNS_UNDONE_BY_BURST = 256 };

bool compute_is_timing;
size_t compute_spinners;
void (*compute_observer)(double flops, double seconds_slept);

static double own_speed;
static double burst_start;
static double last_check, time_off_cpu; /* up to that check */

static struct {
  double start, first_thread, all_threads; /* the clocks when they were let run */
  double burst;                            /* what they did until they were parked; negative once it is charged */
} threaded = {.burst = -1};

void compute_open(const Platform *platform)
{
  own_speed = settings.host_speed > 0 ? settings.host_speed : platform_top_speed(platform);
}

/* Returns the time that the thread has not been running since the last check. */
static double check_cpu_clock(double now)
{
  double before = time_off_cpu;
  time_off_cpu = now - real_seconds(CLOCK_THREAD_CPUTIME_ID);
  last_check = now;
  return GREATER(time_off_cpu - before, 0);
}

double compute_mark(void)
{
  double now = real_seconds(CLOCK_MONOTONIC);
  if (now - last_check < LONG_BURST_SECONDS)
    return now;
  check_cpu_clock(now);
  return real_seconds(CLOCK_MONOTONIC);
}

double compute_seconds_since(double mark)
{
  double now = real_seconds(CLOCK_MONOTONIC), seconds = now - mark;
  if (seconds > LONG_BURST_SECONDS)
    seconds -= check_cpu_clock(now);
  return GREATER(seconds, 0);
}

void compute_start_stopwatch(void)
{
  compute_is_timing = true;
  burst_start = compute_mark();
}

void compute_charge_stopwatch(void)
{
  double burst = threaded.burst >= 0 ? threaded.burst : compute_seconds_since(burst_start);
  threaded.burst = -1;
  compute_is_timing = false;
  if (burst >= settings.cpu_threshold)
    compute_for(burst);
}

double compute_burst_so_far(void) { return real_seconds(CLOCK_MONOTONIC) - burst_start; }

void compute_count_threads(void)
{
  threaded.start = real_seconds(CLOCK_MONOTONIC);
  threaded.all_threads = real_seconds(CLOCK_PROCESS_CPUTIME_ID);
  threaded.first_thread = real_seconds(CLOCK_THREAD_CPUTIME_ID);
}

/* The threads' work is spread over the host's cores, but takes no less than the first thread's own. */
void compute_park_threads(void)
{
  double first = real_seconds(CLOCK_THREAD_CPUTIME_ID) - threaded.first_thread;
  double all = real_seconds(CLOCK_PROCESS_CPUTIME_ID) - threaded.all_threads;
  uint32_t count = (uint32_t)threads_park() + 1;
  if (compute_is_timing) {
    uint32_t cores = platform_host(processes_platform(), process_current()->host).cores;
    threaded.burst = GREATER(first, all / LESSER(count, cores));
  }
}

void compute_flops(double flops)
{
  Process *process = process_current();
  if (compute_observer)
    compute_observer(flops, 0);
  process->failed_polls -= LESSER(process->failed_polls, TURNS_UNDONE_BY_BURST);
  process->clock_reads -= LESSER(process->clock_reads, TURNS_UNDONE_BY_BURST);
  bool spins = process_is_spinning(process);
  double start = clock_now;
  compute_spinners += spins;
  cpu_execute(process->host, flops);
  compute_spinners -= spins;
  process_extend_spin(process, start);
}

void compute_for(double seconds) { compute_flops(seconds * own_speed); }

Excursion compute_leave_user_code(void)
{
  UserState user = user_suspend();
  return (Excursion){user, compute_pause()};
}

void compute_return_to_user_code(Excursion excursion)
{
  compute_resume(process_current(), excursion.timing);
  user_restore(excursion.user);
}

/* A secondary thread cannot wait in virtual time. Nor can a process that is loading a library, which another must not
 * find half initialized. */
static bool can_wait(void) { return process_current() && !thread_is_secondary() && !images_are_loading(); }

void compute_sleep(double seconds)
{
  if (!can_wait()) {
    real_sleep(seconds);
    return;
  }
  if (threads_are_running)
    real_sleep(LESSER(seconds, LONGEST_REAL_SLEEP_SECONDS));
  Excursion excursion = compute_leave_user_code();
  if (compute_observer && seconds > 0)
    compute_observer(0, seconds);
  process_current()->failed_polls = 0;
  actor_sleep(seconds);
  compute_return_to_user_code(excursion);
}

double compute_peek_clock(void)
{
  return clock_now + (thread_is_secondary() || process_is_forked ? real_seconds(CLOCK_MONOTONIC) - threaded.start : 0);
}

/* A run of readings lasts while nothing but they, failed polls and stray bursts have taken time. */
static double delay_of_reading(Process *process)
{
  double delay = GREATER(settings.clock_delay, settings.precision);
  process->clock_reads = process->spun_until == clock_now ? process->clock_reads : 0;
  process->clock_reads += process->clock_reads < UINT32_MAX;
  if (settings.exact_clock_reads < 0 || process->clock_reads <= (uint32_t)settings.exact_clock_reads)
    return settings.clock_delay;
  /* Each skip adds its ratio to the time spun, which started as that of the exact readings. */
  double skips = process->clock_reads - (uint32_t)settings.exact_clock_reads;
  double skip = CLOCK_SKIP_RATIO * delay * settings.exact_clock_reads * exp(LESSER(skips * CLOCK_SKIP_RATIO, 100));
  return GREATER(delay, LESSER(skip, LONGEST_CLOCK_SKIP_SECONDS));
}

double compute_read_clock(void)
{
  static double creep; /* an initializer may loop until the clock has moved, while virtual time stands still */
  if (thread_is_secondary() || process_is_forked)
    return compute_peek_clock();
  creep = can_wait() ? 0 : creep + LESSER(creep * CLOCK_SKIP_RATIO + settings.precision, LONGEST_CLOCK_SKIP_SECONDS);
  if (creep > 0)
    return clock_now + creep;
  Process *process = process_current();
  Excursion excursion = compute_leave_user_code();
  double start = clock_now;
  process->failed_polls = 0;
  actor_sleep(delay_of_reading(process));
  process->spun_until = clock_now;
  compute_return_to_user_code(excursion);
  return start;
}
