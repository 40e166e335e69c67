/* Error handlers, and the raising of errors on them. */
#pragma once

#include "smpi/comm/comm.h"

struct Errhandler {
  Object object;
  ObjectKind kind; /* of the objects that a user's handler is for */
  void (*function)(void *handle, int *error, ...);
};

/* MPI_ERRORS_ARE_FATAL. */
Errhandler *errhandler_default(void);
int errhandler_resolve(MPI_Errhandler handle, Errhandler **handler);

static inline Errhandler *errhandler_retain(Errhandler *handler)
{
  object_retain(&handler->object);
  return handler;
}

static inline void errhandler_release(Errhandler *handler)
{
  if (object_release(&handler->object))
    free(handler);
}

/* Runs the handler for the current call; `handle` points at that of the object at fault. Returns the call's result. */
int errhandler_invoke(const Errhandler *handler, void *handle, int error);

/* The same with a communicator's handler. With NULL, the call has no valid object of its own to raise it on. */
int comm_raise(Comm *comm, int error) COLD;

/* NULL when there is no such class. */
const char *error_class_name(int error_class);
