/* The subcommands of `sluice`. Each declares itself in its own file. */
#pragma once

/* `run` returns the exit status; its argv[0] is the name. */
typedef struct {
  const char *name, *summary;
  int (*run)(int argc, char **argv);
} Subcommand;

void subcommand_add(Subcommand subcommand);

#define SUBCOMMAND(name, summary, run) \
  __attribute__((constructor)) static void add_##run(void) { subcommand_add((Subcommand){name, summary, run}); }
