/* What the parts of MPI_T share. Its calls return their own error classes, and run no error handler. */
#pragma once

#include "smpi/core/error.h"
#include "smpi/core/rank.h"

typedef struct ToolState {
  int openings;
  List sessions, registrations;
} ToolState;

struct SluiceToolEnum {
  const char *name;
  const char *const *items; /* NULL ends them; an item's value is its index */
};

int tool_check_open(void);

static inline int tool_check(bool valid, int error_class)
{
  TRY(tool_check_open());
  return valid ? MPI_SUCCESS : error_class;
}

static inline int tool_check_name(const char *name) { return tool_check(name, MPI_T_ERR_INVALID); }
static inline int tool_check_handle(const void *handle) { return tool_check(handle, MPI_T_ERR_INVALID_HANDLE); }
static inline int tool_check_session(const void *session) { return tool_check(session, MPI_T_ERR_INVALID_SESSION); }

static inline int tool_check_index(int index, size_t count)
{
  return index >= 0 && (size_t)index < count ? MPI_SUCCESS : MPI_T_ERR_INVALID_INDEX;
}

/* For a result that the caller may leave out. */
#define TOOL_REPORT(result, value) ((result) ? (void)(*(result) = (value)) : (void)0)
/* For one that it may not. */
int tool_give(int *result, int value);

/* `*length` is the room in `buffer`, and becomes the bytes written; with no room, those that the whole needs. */
void tool_report_text(const char *text, char *buffer, int *length);

size_t performance_variable_count(void);
size_t tool_event_count(void);

/* Tells the current rank's tools that it has written a control variable. */
void tool_raise_written(int cvar_index);
