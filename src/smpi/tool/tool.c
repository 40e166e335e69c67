#include "smpi/tool/tool.h"

#include "smpi/calls/tool.h"
#include "smpi/environment/lifecycle.h"

#include <stdio.h>
#include <string.h>

int tool_check_open(void)
{
  const ToolState *tool = rank_current()->tool;
  return tool && tool->openings ? MPI_SUCCESS : MPI_T_ERR_NOT_INITIALIZED;
}

int tool_give(int *result, int value)
{
  TRY(tool_check(result, MPI_T_ERR_INVALID));
  *result = value;
  return MPI_SUCCESS;
}

void tool_report_text(const char *text, char *buffer, int *length)
{
  if (!length)
    return;
  int needed = (int)strlen(text) + 1;
  bool wanted = buffer && *length > 0;
  if (wanted)
    snprintf(buffer, (size_t)*length, "%s", text);
  *length = wanted ? LESSER(needed, *length) : needed;
}

int mpi_t_init_thread(int required, int *provided)
{
  Rank *rank = rank_current();
  if (!rank->tool)
    rank->tool = xcalloc(1, sizeof *rank->tool);
  rank->tool->openings++;
  int granted = lifecycle_grant(required);
  TOOL_REPORT(provided, granted);
  return MPI_SUCCESS;
}

int mpi_t_finalize(void)
{
  TRY(tool_check_open());
  rank_current()->tool->openings--;
  return MPI_SUCCESS;
}

static size_t item_count(MPI_T_enum enumtype)
{
  size_t count = 0;
  while (enumtype->items[count])
    count++;
  return count;
}

int mpi_t_enum_get_info(MPI_T_enum enumtype, int *num, char *name, int *name_len)
{
  TRY(tool_check_handle(enumtype));
  TOOL_REPORT(num, (int)item_count(enumtype));
  tool_report_text(enumtype->name, name, name_len);
  return MPI_SUCCESS;
}

int mpi_t_enum_get_item(MPI_T_enum enumtype, int indx, int *value, char *name, int *name_len)
{
  TRY(tool_check_handle(enumtype));
  TRY(tool_check_index(indx, item_count(enumtype)));
  TOOL_REPORT(value, indx);
  tool_report_text(enumtype->items[indx], name, name_len);
  return MPI_SUCCESS;
}
