/* Every clock tells virtual time, and loops that wait on one, or poll, come to an end. */
#include "cases.h"

#include <math.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

static double seconds_in(struct timeval time) { return (double)time.tv_sec + 1e-6 * (double)time.tv_usec; }

static void every_clock(void)
{
  double start = MPI_Wtime();
  sleep(1000);
  usleep(250000);
  poll(NULL, 0, 125);
  select(0, NULL, NULL, NULL, &(struct timeval){0, 125000});
  double now = MPI_Wtime();
  EXPECT(fabs(now - start - 1000.5) < 1e-6);
  struct timespec precise;
  struct timeval day;
  struct rusage usage;
  struct tms used;
  for (clockid_t clock = CLOCK_REALTIME; clock <= CLOCK_MONOTONIC_RAW; clock++)
    EXPECT(clock_gettime(clock, &precise) == 0 && fabs((double)precise.tv_sec + 1e-9 * precise.tv_nsec - now) < 1e-6);
  EXPECT(timespec_get(&precise, TIME_UTC) && precise.tv_sec == (time_t)now && time(NULL) == (time_t)now);
  EXPECT(gettimeofday(&day, NULL) == 0 && fabs(seconds_in(day) - now) < 1e-5);
  EXPECT(getrusage(RUSAGE_SELF, &usage) == 0 && fabs(seconds_in(usage.ru_utime) - now) < 1e-5);
  EXPECT(fabs((double)clock() / CLOCKS_PER_SEC - now) < 1e-5);
  EXPECT(fabs((double)times(&used) / sysconf(_SC_CLK_TCK) - now) < 0.02);
}

static void clock_loop(void)
{
  double start = MPI_Wtime();
  while (MPI_Wtime() - start < 60) {
  }
  EXPECT(MPI_Wtime() - start < 60.01);
}

static void counted_readings(void)
{
  double start = MPI_Wtime();
  for (int i = 1; i < 200000; i++)
    MPI_Wtime();
  EXPECT(fabs(MPI_Wtime() - start - 200000 * 1e-8) < 1e-4);
}

static void wait_for_late_message(int reads_clock)
{
  double start = MPI_Wtime();
  if (world_rank() == 0) {
    sleep(100);
    MPI_Send(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
  } else if (world_rank() == 1) {
    MPI_Request request;
    MPI_Irecv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
    for (int done = 0, turn = 0; !done; turn++) {
      MPI_Test(&request, &done, MPI_STATUS_IGNORE);
      EXPECT(!reads_clock || MPI_Wtime() - start < 200);
      for (volatile int i = 0; turn % 5000 == 0 && i < 5000; i++) { /* as an interrupt would */
      }
    }
    EXPECT(fabs(MPI_Wtime() - start - 100) < 0.01);
  }
}

static void poll_loop(void) { wait_for_late_message(0); }

static void poll_loop_with_timeout(void) { wait_for_late_message(1); }

RUN_CASES(CASE(every_clock), CASE(clock_loop), CASE(counted_readings), CASE(poll_loop), CASE(poll_loop_with_timeout))
