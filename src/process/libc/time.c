/* Sleeps and clocks, in virtual time. Every clock starts at 0. */
#include "process/compute.h"
#include "process/real.h"

#include "kernel/event.h"

#include <errno.h>
#include <sys/time.h>
#include <unistd.h>

static bool is_valid(const struct timespec *time)
{
  return time->tv_sec >= 0 && time->tv_nsec >= 0 && time->tv_nsec < 1000000000;
}

static double seconds_in(const struct timespec *time) { return (double)time->tv_sec + (double)time->tv_nsec / 1e9; }

EXPORTED int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *left)
{
  if (!process_current())
    return REAL(clock_nanosleep)(clock, flags, time, left);
  if (!is_valid(time))
    return EINVAL;
  compute_sleep(seconds_in(time) - (flags & TIMER_ABSTIME ? clock_now : 0));
  return 0;
}

EXPORTED int nanosleep(const struct timespec *time, struct timespec *left)
{
  int error = clock_nanosleep(CLOCK_MONOTONIC, 0, time, left);
  if (error)
    errno = error;
  return error ? -1 : 0;
}

EXPORTED int usleep(useconds_t microseconds)
{
  return nanosleep(&(struct timespec){microseconds / 1000000, (long)(microseconds % 1000000) * 1000}, NULL);
}

EXPORTED unsigned sleep(unsigned seconds)
{
  struct timespec left = {0};
  nanosleep(&(struct timespec){.tv_sec = seconds}, &left);
  return (unsigned)left.tv_sec;
}

EXPORTED int clock_gettime(clockid_t clock, struct timespec *time)
{
  if (!process_current())
    return REAL(clock_gettime)(clock, time);
  long long nanoseconds = (long long)(compute_read_clock() * 1e9 + 0.5);
  *time = (struct timespec){nanoseconds / 1000000000, nanoseconds % 1000000000};
  return 0;
}

EXPORTED int gettimeofday(struct timeval *restrict time, void *restrict zone)
{
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  *time = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
  if (zone)
    *(struct timezone *)zone = (struct timezone){0};
  return 0;
}

EXPORTED time_t time(time_t *result)
{
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  if (result)
    *result = now.tv_sec;
  return now.tv_sec;
}

EXPORTED clock_t clock(void)
{
  struct timespec now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return now.tv_sec * CLOCKS_PER_SEC + now.tv_nsec / (1000000000 / CLOCKS_PER_SEC);
}
