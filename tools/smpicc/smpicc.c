/* Runs the C compiler with what an MPI program needs. The result is an ordinary executable. */
#include "base/diag.h"
#include "common/command.h"
#include "common/installation.h"

#include <stdbool.h>
#include <string.h>

static bool is_any_of(const char *argument, const char *const *options)
{
  while (*options && strcmp(argument, *options) != 0)
    options++;
  return *options;
}

#define IS_ANY_OF(argument, ...) is_any_of(argument, (const char *const[]){__VA_ARGS__, NULL})

/* The runtime must be loaded even by a program that reaches MPI only through another library, and before libc.
 * Binding at load time keeps the table of functions out of each rank's globals. */
static void add_link_flags(Command *command)
{
  char *folder = installation_path("lib/sluice");
  VECTOR_PUSH(*command, xformat("-L%s", folder));
  VECTOR_PUSH(*command, xformat("-Wl,-rpath,%s", folder));
  command_add_words(command, "-Wl,-z,relro,-z,now -Wl,--push-state,--no-as-needed -lmpi -Wl,--pop-state -lm");
  free(folder);
}

int main(int argc, char **argv)
{
  diag_program = "smpicc";
  const char *compiler = getenv("SLUICE_CC");
  Command command = {0};
  command_add_words(&command, compiler && *compiler ? compiler : DEFAULT_CC);
  VECTOR_PUSH(command, xformat("-I%s", installation_path("include/sluice")));
  /* A frame larger than the guard below a rank's stack must not step over it. */
  VECTOR_PUSH(command, "-fstack-clash-protection");

  bool show = false, links = true, has_input = false;
  for (int i = 1; i < argc; i++) {
    if (IS_ANY_OF(argv[i], "-show", "-compile-info", "-link-info")) {
      show = true;
      continue;
    }
    links &= !IS_ANY_OF(argv[i], "-c", "-S", "-E", "-M", "-MM", "-fsyntax-only");
    has_input |= argv[i][0] != '-' || !argv[i][1];
    VECTOR_PUSH(command, argv[i]);
  }
  if (links && (has_input || show))
    add_link_flags(&command);
  if (!show)
    command_exec(&command);
  command_print(&command, stdout);
  terminate(0);
}
