/* sluice settings: the table of settings in Markdown, as docs/settings.md has it. */
#include "base/settings.h"
#include "sluice/subcommand.h"

#include <stdio.h>
#include <string.h>

static int list_settings(int argc, char **argv)
{
  if (argc > 1) {
    puts("Usage: sluice settings\nPrint every setting, with its default and its meaning, as a Markdown page.");
    return strcmp(argv[1], "--help") != 0;
  }
  puts("# Settings\n\n"
       "Change one with `smpirun --cfg=NAME:VALUE`. A platform's `<config>` may set the model parameters, and the "
       "command\n"
       "line wins over it. Each is also an MPI_T control variable. `sluice settings` prints this page.\n\n"
       "| Setting | Default | Model | Meaning |\n|---|---|---|---|");
  for (const Setting *setting = setting_table; setting < setting_table + SETTING_COUNT; setting++)
    printf("| `%s` | %s | %s | %s |\n", setting->name, setting->traits & SETTING_PRESET ? "by model" : setting->initial,
           setting->traits & SETTING_MODEL ? "yes" : "", setting->help);
  return 0;
}

SUBCOMMAND("settings", "list the settings that smpirun takes with --cfg", list_settings)
