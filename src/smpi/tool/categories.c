/* Categories. They are flat, and each variable and event is in exactly one. */
#include "smpi/calls/tool.h"
#include "smpi/tool/tool.h"

#include <string.h>

typedef enum { MODEL, ALGORITHMS, RUN, TRAFFIC, CATEGORY_COUNT } Category;
typedef enum { CONTROL_VARIABLES, PERFORMANCE_VARIABLES, EVENTS, SUBCATEGORIES } Members;

static const struct {
  const char *name, *description;
} categories[CATEGORY_COUNT] = {
    [MODEL] = {"model", "Parameters of the timing model"},
    [ALGORITHMS] = {"algorithms", "The choice of collective algorithms, which a program may change"},
    [RUN] = {"run", "How the simulation itself is run"},
    [TRAFFIC] = {"traffic", "What the rank has sent, received and waited for"},
};

static Category category_of(Members members, size_t index)
{
  if (members != CONTROL_VARIABLES)
    return members == EVENTS ? RUN : TRAFFIC;
  unsigned traits = setting_table[index].traits;
  return traits & SETTING_PER_RANK ? ALGORITHMS : traits & SETTING_MODEL ? MODEL : RUN;
}

/* Lists as many as there is room for, and returns how many there are. */
static int list(int category, Members members, int room, int *indices)
{
  const size_t totals[] = {SETTING_COUNT, performance_variable_count(), tool_event_count(), 0};
  int count = 0;
  for (size_t i = 0; i < totals[members]; i++)
    if ((int)category_of(members, i) == category && count++ < room)
      indices[count - 1] = (int)i;
  return count;
}

static int give_list(int category, Members members, int room, int *indices)
{
  TRY(tool_check_index(category, CATEGORY_COUNT));
  TRY(tool_check(indices || room <= 0, MPI_T_ERR_INVALID));
  list(category, members, room, indices);
  return MPI_SUCCESS;
}

int mpi_t_category_get_num(int *num_cat) { return tool_give(num_cat, CATEGORY_COUNT); }

int mpi_t_category_changed(int *update_number) { return tool_give(update_number, 0); }

int mpi_t_category_get_index(const char *name, int *cat_index)
{
  for (int i = 0; i < CATEGORY_COUNT; i++)
    if (strcmp(categories[i].name, name) == 0)
      return tool_give(cat_index, i);
  return MPI_T_ERR_INVALID_NAME;
}

int mpi_t_category_get_info(int cat_index, char *name, int *name_len, char *desc, int *desc_len, int *num_cvars,
                            int *num_pvars, int *num_categories)
{
  TRY(tool_check_index(cat_index, CATEGORY_COUNT));
  tool_report_text(categories[cat_index].name, name, name_len);
  tool_report_text(categories[cat_index].description, desc, desc_len);
  TOOL_REPORT(num_cvars, list(cat_index, CONTROL_VARIABLES, 0, NULL));
  TOOL_REPORT(num_pvars, list(cat_index, PERFORMANCE_VARIABLES, 0, NULL));
  TOOL_REPORT(num_categories, list(cat_index, SUBCATEGORIES, 0, NULL));
  return MPI_SUCCESS;
}

int mpi_t_category_get_num_events(int cat_index, int *num_events)
{
  TRY(tool_check_index(cat_index, CATEGORY_COUNT));
  return tool_give(num_events, list(cat_index, EVENTS, 0, NULL));
}

int mpi_t_category_get_cvars(int cat_index, int len, int *indices)
{
  return give_list(cat_index, CONTROL_VARIABLES, len, indices);
}

int mpi_t_category_get_pvars(int cat_index, int len, int *indices)
{
  return give_list(cat_index, PERFORMANCE_VARIABLES, len, indices);
}

int mpi_t_category_get_events(int cat_index, int len, int *indices)
{
  return give_list(cat_index, EVENTS, len, indices);
}

int mpi_t_category_get_categories(int cat_index, int len, int *indices)
{
  return give_list(cat_index, SUBCATEGORIES, len, indices);
}
