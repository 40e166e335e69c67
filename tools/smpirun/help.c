#include "smpirun/help.h"

#include "smpi/colls/registry.h"
#include "smpi/colls/select/rules.h"

#include <stdio.h>

void help_algorithms(void)
{
  puts("Choose with --cfg=smpi/COLLECTIVE:NAME, or for the nonblocking form alone with --cfg=smpi/iCOLLECTIVE:NAME.");
  puts("\nselectors, for --cfg=smpi/coll-selector:NAME or in place of any algorithm");
  for (const Selector *selector = selectors; selector->name; selector++)
    printf("  %-28s %s\n", selector->name, selector->description);
  for (const CollectiveRow *row = collective_table; row < collective_table + COLLECTIVE_COUNT; row++) {
    printf("\n%s\n", row->name);
    for (const Algorithm *algorithm = row->algorithms; algorithm->name; algorithm++)
      printf("  %-28s %s\n", algorithm->name, algorithm->description);
  }
  terminate(0);
}

void help_settings(void)
{
  puts("Change a setting with --cfg=NAME:VALUE.\n");
  for (const Setting *setting = setting_table; setting < setting_table + SETTING_COUNT; setting++)
    printf("%s (default: %s)\n    %s\n", setting->name,
           setting->traits & SETTING_PRESET ? "from network/model" : setting->initial, setting->help);
  terminate(0);
}

void help_version(void)
{
  puts(PACKAGE_STRING);
  terminate(0);
}
