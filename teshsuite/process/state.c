/* What libc and the kernel keep for a process is each rank's own. The barriers let the other ranks change theirs. */
#include "cases.h"

#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <getopt.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGE = 1 << 22 };

static int small = 7;
static __thread int local = 8;
static int zeros[LARGE], filled[LARGE / 32] = {[0] = 1, [LARGE / 64] = 2, [LARGE / 32 - 1] = 3};

static void let_others_run(void) { MPI_Barrier(MPI_COMM_WORLD); }

static void variables(void)
{
  int rank = world_rank();
  EXPECT(small == 7 && local == 8);
  small = local = errno = rank + 1;
  let_others_run();
  EXPECT(errno == rank + 1 && small == rank + 1 && local == rank + 1);
}

static void large_variables(void)
{
  int rank = world_rank(), size = world_size(), left = (rank + size - 1) % size;
  EXPECT(filled[0] == 1 && filled[LARGE / 64] == 2 && filled[LARGE / 32 - 1] == 3 && zeros[LARGE - 1] == 0);
  zeros[LARGE - 1] = filled[0] = filled[LARGE / 32 - 1] = rank + 1;
  MPI_Sendrecv(filled, LARGE / 32, MPI_INT, (rank + 1) % size, 0, zeros, LARGE / 32, MPI_INT, left, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  let_others_run();
  EXPECT(zeros[0] == left + 1 && zeros[LARGE / 64] == 2 && zeros[LARGE / 32 - 1] == left + 1);
  EXPECT(zeros[LARGE - 1] == rank + 1 && filled[0] == rank + 1);
}

/* The numbers are those that glibc gives a fresh process. */
static void generators(void)
{
  EXPECT(rand() == 1804289383 && lrand48() == 0);
  let_others_run();
  EXPECT(random() == 846930886 && lrand48() == 2116118);
  srand((unsigned)world_rank() + 1);
  srand48(world_rank());
  int first = rand();
  double fraction = drand48();
  srand((unsigned)world_rank() + 1);
  srand48(world_rank());
  let_others_run();
  EXPECT(rand() == first && drand48() == fraction);
}

static void tokens(void)
{
  char text[32];
  snprintf(text, sizeof text, "first,%d", world_rank());
  EXPECT(strcmp(strtok(text, ","), "first") == 0);
  let_others_run();
  EXPECT(atoi(strtok(NULL, ",")) == world_rank());
}

static void options(void)
{
  char *argv[] = {"name", "file", world_rank() % 2 ? "-ab" : "-ba", "--set", "other", "-c", "value", NULL};
  int flag = 0;
  const struct option names[] = {{"set", no_argument, &flag, 1}, {0}};
  const int expected[] = {argv[2][1], argv[2][2], 0, 'c', -1};
  for (int i = 0; i < 5; i++) {
    EXPECT(getopt_long(7, argv, "abc:", names, NULL) == expected[i]);
    let_others_run();
    EXPECT(expected[i] != 'c' || (optarg && strcmp(optarg, "value") == 0));
    EXPECT(flag == (expected[i] == 0));
    flag = 0;
  }
  EXPECT(optind == 5 && strcmp(argv[5], "file") == 0 && strcmp(argv[6], "other") == 0);
}

static void environment(void)
{
  char own[16];
  int rank = world_rank();
  snprintf(own, sizeof own, "%d", rank);
  if (rank % 3 == 0)
    EXPECT(setenv("MINE", own, 1) == 0 && setenv("PATH", own, 1) == 0);
  if (rank % 3 == 1)
    EXPECT(unsetenv("PATH") == 0);
  let_others_run();
  const char *mine = getenv("MINE"), *path = getenv("PATH");
  EXPECT(rank % 3 == 0 ? mine && path && strcmp(mine, own) == 0 && strcmp(path, own) == 0 : !mine);
  EXPECT(rank % 3 != 1 || !path);
  EXPECT(rank % 3 != 2 || (path && strchr(path, '/')));
  const char *preload = getenv("LD_PRELOAD");
  EXPECT(!preload || !strstr(preload, "libmpi"));
}

static void directory(void)
{
  char own[16], before[4096], after[4096];
  int rank = world_rank();
  snprintf(own, sizeof own, "rank%d", rank);
  EXPECT(getcwd(before, sizeof before));
  mode_t mask = umask(0);
  umask(rank % 2 ? 077 : mask);
  mkdir(own, 0777);
  EXPECT(rank % 2 == 0 || chdir(own) == 0);
  let_others_run();
  EXPECT(getcwd(after, sizeof after));
  EXPECT(rank % 2 ? strcmp(basename(after), own) == 0 : strcmp(after, before) == 0);
  EXPECT(umask(mask) == (rank % 2 ? 077 : mask));
}

/* The simulator divides by zero and rounds, and neither may show. */
static void floating_point(void)
{
  int mode = world_rank() % 2 ? FE_UPWARD : FE_DOWNWARD;
  volatile double one = 1, three = 3;
  fesetround(mode);
  volatile double third = one / three;
  feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_ALL_EXCEPT & ~FE_INEXACT);
  let_others_run();
  usleep(1);
  fedisableexcept(FE_ALL_EXCEPT);
  EXPECT(fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT) == 0 && fegetround() == mode && one / three == third);
  fesetround(FE_TONEAREST);
}

static void keys(void)
{
  pthread_key_t made[400];
  for (int i = 0; i < 400; i++)
    EXPECT(pthread_key_create(&made[i], NULL) == 0 && !pthread_getspecific(made[i]) &&
           pthread_setspecific(made[i], &made[i]) == 0);
  let_others_run();
  for (int i = 0; i < 400; i++)
    EXPECT(pthread_getspecific(made[i]) == &made[i] && pthread_key_delete(made[i]) == 0);
}

static void host(void)
{
  char name[MPI_MAX_PROCESSOR_NAME], asked[256];
  struct utsname system;
  MPI_Get_processor_name(name, &(int){0});
  EXPECT(gethostname(asked, sizeof asked) == 0 && strcmp(asked, name) == 0);
  EXPECT(uname(&system) == 0 && strcmp(system.nodename, name) == 0);
  EXPECT(gethostname(asked, 1) == -1 && errno == ENAMETOOLONG);
}

static int forks;

static void count_fork(void) { forks++; }

static void children(void)
{
  int status, rank = world_rank();
  pthread_atfork(count_fork, NULL, NULL);
  zeros[LARGE / 2] = rank;
  let_others_run();
  pid_t child = fork();
  if (child == 0) {
    usleep(1);
    exit(zeros[LARGE / 2]++ + 10);
  }
  EXPECT(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == rank + 10);
  EXPECT(zeros[LARGE / 2] == rank && forks == 1);
  EXPECT(WEXITSTATUS(system("exit 3")) == 3);
}

RUN_CASES(CASE(variables), CASE(large_variables), CASE(generators), CASE(tokens), CASE(options), CASE(environment),
          CASE(directory), CASE(floating_point), CASE(keys), CASE(host), CASE(children))
