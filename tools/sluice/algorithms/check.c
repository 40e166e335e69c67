#include "sluice/algorithms/check.h"

#include "base/diag.h"
#include "common/children.h"
#include "common/files.h"
#include "common/installation.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_CPU_SECONDS = 600 };

/* Returns the path of a file that lasts as long as the process, and that smpirun inherits. */
static char *memory_file(FILE **file)
{
  int descriptor = memfd_create("sluice", 0);
  if (descriptor < 0 || !(*file = fdopen(descriptor, "w")))
    fatal("cannot make a temporary file: %s", strerror(errno));
  return xformat("/dev/fd/%d", descriptor);
}

static int host_of(int rank, Placement placement)
{
  static const int uneven[] = {0, 0, 0, 1, 2, 2};
  switch (placement) {
  case UNEVEN: return rank / 6 * 3 + uneven[rank % 6];
  case PAIRS: return rank / 2;
  case ROUND_ROBIN: return rank % 3;
  default: return rank;
  }
}

static void add_machine(Command *command, Setup setup)
{
  FILE *file;
  command_add_words(command, xformat("-np %d -platform %s", setup.ranks, memory_file(&file)));
  fprintf(file,
          "<platform version=\"4.1\"><cluster id=\"c\" prefix=\"n\" suffix=\"\" radical=\"0-%d\" speed=\"1Gf\" "
          "bw=\"10GBps\" lat=\"1us\"/></platform>\n",
          setup.ranks + 2);
  command_add_words(command, xformat("-hostfile %s", memory_file(&file)));
  for (int rank = 0; rank < setup.ranks; rank++)
    fprintf(file, "n%d\n", host_of(rank, setup.placement));
}

static _Noreturn void become_smpirun(Subject subject, Setup setup)
{
  Command command = {0};
  VECTOR_PUSH(command, installation_path("bin/smpirun"));
  command_add_words(&command, "-quiet --cfg=smpi/simulate-computation:no");
  add_machine(&command, setup);
  if (subject.library)
    VECTOR_PUSH(command, xformat("--cfg=smpi/coll-library:%s", subject.library));
  FILE *rules;
  VECTOR_PUSH(command, xformat("--cfg=smpi/coll-rules:%s", memory_file(&rules)));
  fprintf(rules, "%s %s\n", subject.collective, subject.algorithm);
  if (setup.stress_radix)
    command_add_words(&command, xformat("--cfg=smpi/%s-segment:100 --cfg=smpi/%s-radix:%d "
                                        "--cfg=smpi/async-small-thresh:0 --cfg=smpi/send-is-detached-thresh:0",
                                        subject.collective, subject.collective, setup.stress_radix));
  VECTOR_PUSH(command, installation_path("lib/sluice/collcheck"));
  command_add_words(&command, setup.stress_radix ? "--small" : "");
  VECTOR_PUSH(command, subject.collective);
  fflush(NULL);
  setrlimit(RLIMIT_CPU, &(struct rlimit){MOST_CPU_SECONDS, MOST_CPU_SECONDS});
  command_exec(&command);
}

bool verify_run(Subject subject, Setup setup, char **output)
{
  int status, printed = memory_file_create();
  pid_t child = children_fork();
  if (child == 0) {
    dup2(printed, STDOUT_FILENO);
    dup2(printed, STDERR_FILENO);
    become_smpirun(subject, setup);
  }
  bool ended_well = waitpid(child, &status, 0) == child && status == 0;
  *output = memory_file_take(printed);
  return ended_well && strstr(*output, " persistent\n");
}
