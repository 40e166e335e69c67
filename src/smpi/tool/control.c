/* Control variables: one for each setting, at its index in the table. A handle is the setting's row. */
#include "smpi/calls/tool.h"
#include "smpi/tool/tool.h"

#include <string.h>

static MPI_Datatype datatype_of(SettingForm form)
{
  switch (form) {
  case FORM_FLAG:
  case FORM_INTEGER:
  case FORM_CHOICE: return MPI_INT;
  case FORM_UNSIGNED: return MPI_UNSIGNED;
  case FORM_SIZE: return MPI_UNSIGNED_LONG_LONG;
  case FORM_NUMBER:
  case FORM_TIME:
  case FORM_BANDWIDTH:
  case FORM_SPEED: return MPI_DOUBLE;
  case FORM_TEXT:
  case FORM_FACTORS:
  case FORM_DELAYS: return MPI_CHAR;
  }
  abort();
}

static const void *field_of(const Setting *setting) { return (const char *)rank_current()->settings + setting->offset; }

static const char *text_of(const Setting *setting)
{
  const void *field = field_of(setting);
  return setting->form == FORM_TEXT ? *(const char *const *)field : ((const SettingCurve *)field)->text;
}

static MPI_T_enum enumeration_of(const Setting *setting)
{
  static struct SluiceToolEnum enumerations[SETTING_COUNT];
  if (setting->form != FORM_CHOICE)
    return MPI_T_ENUM_NULL;
  enumerations[setting - setting_table] = (struct SluiceToolEnum){setting->name, setting->options};
  return &enumerations[setting - setting_table];
}

int mpi_t_cvar_get_num(int *num_cvar) { return tool_give(num_cvar, SETTING_COUNT); }

int mpi_t_cvar_get_index(const char *name, int *cvar_index)
{
  const Setting *setting = settings_find(name);
  return setting ? tool_give(cvar_index, (int)(setting - setting_table)) : MPI_T_ERR_INVALID_NAME;
}

int mpi_t_cvar_get_info(int cvar_index, char *name, int *name_len, int *verbosity, MPI_Datatype *datatype,
                        MPI_T_enum *enumtype, char *desc, int *desc_len, int *bind, int *scope)
{
  TRY(tool_check_index(cvar_index, SETTING_COUNT));
  const Setting *setting = &setting_table[cvar_index];
  tool_report_text(setting->name, name, name_len);
  tool_report_text(setting->help, desc, desc_len);
  TOOL_REPORT(verbosity, MPI_T_VERBOSITY_USER_BASIC);
  TOOL_REPORT(datatype, datatype_of(setting->form));
  TOOL_REPORT(enumtype, enumeration_of(setting));
  TOOL_REPORT(bind, MPI_T_BIND_NO_OBJECT);
  TOOL_REPORT(scope, setting->traits & SETTING_PER_RANK ? MPI_T_SCOPE_ALL_EQ : MPI_T_SCOPE_READONLY);
  return MPI_SUCCESS;
}

int mpi_t_cvar_handle_alloc(int cvar_index, void *obj_handle, MPI_T_cvar_handle *handle, int *count)
{
  (void)obj_handle;
  enum { TEXT_ROOM = 4096 }; /* for a text that may yet be written */
  TRY(tool_check_index(cvar_index, SETTING_COUNT));
  TRY(tool_check(handle, MPI_T_ERR_INVALID));
  Setting *setting = &setting_table[cvar_index];
  *handle = (MPI_T_cvar_handle)setting;
  if (datatype_of(setting->form) != MPI_CHAR)
    return tool_give(count, 1);
  int needed = (int)strlen(text_of(setting)) + 1;
  return tool_give(count, setting->traits & SETTING_PER_RANK ? GREATER(needed, TEXT_ROOM) : needed);
}

int mpi_t_cvar_handle_free(MPI_T_cvar_handle *handle)
{
  TRY(tool_check_handle(handle ? *handle : NULL));
  *handle = MPI_T_CVAR_HANDLE_NULL;
  return MPI_SUCCESS;
}

int mpi_t_cvar_read(MPI_T_cvar_handle handle, void *buf)
{
  const Setting *setting = (const Setting *)handle;
  MPI_Datatype datatype = datatype_of(setting->form);
  TRY(tool_check(buf, MPI_T_ERR_INVALID));
  if (setting->form == FORM_FLAG)
    *(int *)buf = *(const bool *)field_of(setting);
  else if (datatype == MPI_CHAR)
    memcpy(buf, text_of(setting), strlen(text_of(setting)) + 1);
  else
    memcpy(buf, field_of(setting), datatype == MPI_INT || datatype == MPI_UNSIGNED ? sizeof(int) : sizeof(double));
  return MPI_SUCCESS;
}

static char *as_text(const Setting *setting, const void *value)
{
  switch (datatype_of(setting->form)) {
  case MPI_INT: return xformat("%d", *(const int *)value);
  case MPI_UNSIGNED: return xformat("%u", *(const unsigned *)value);
  case MPI_UNSIGNED_LONG_LONG: return xformat("%llu", *(const unsigned long long *)value);
  case MPI_DOUBLE: return xformat("%a", *(const double *)value);
  default: return xstrdup(value);
  }
}

/* A value goes through the same checks as one on the command line. As in MPICH, a choice is checked when it is used:
 * programs seldom look at what MPI_T returns, and would time another algorithm than they think. */
static bool assign(const Setting *setting, const void *value, Settings *target)
{
  if (setting->form == FORM_CHOICE) {
    memcpy((char *)target + setting->offset, value, sizeof(int));
    return true;
  }
  char *text = as_text(setting, value), *problem = setting_parse(setting, text, target);
  bool valid = !problem;
  free(text);
  free(problem);
  return valid;
}

int mpi_t_cvar_write(MPI_T_cvar_handle handle, const void *buf)
{
  const Setting *setting = (const Setting *)handle;
  Rank *rank = rank_current();
  TRY(tool_check(buf, MPI_T_ERR_INVALID));
  TRY(tool_check(setting->traits & SETTING_PER_RANK, MPI_T_ERR_CVAR_SET_NEVER));
  Settings changed = *rank->settings;
  TRY(tool_check(assign(setting, buf, &changed), MPI_T_ERR_INVALID));
  if (rank->settings == &settings)
    rank->settings = xmalloc(sizeof settings);
  *rank->settings = changed;
  tool_raise_written((int)(setting - setting_table));
  return MPI_SUCCESS;
}
