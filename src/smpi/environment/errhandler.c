#include "smpi/environment/errhandler.h"

#include "smpi/calls/environment.h"
#include "smpi/core/call.h"

static Errhandler predefined[] = {
    {.object.handle = MPI_ERRORS_ARE_FATAL}, {.object.handle = MPI_ERRORS_RETURN}, {.object.handle = MPI_ERRORS_ABORT}};

Errhandler *errhandler_default(void) { return &predefined[0]; }

int errhandler_resolve(MPI_Errhandler handle, Errhandler **handler)
{
  *handler = object_find(handle, OBJECT_ERRHANDLER);
  for (size_t i = 0; i < LENGTH(predefined); i++)
    if (predefined[i].object.handle == handle)
      *handler = &predefined[i];
  return *handler ? MPI_SUCCESS
                  : FAIL(MPI_ERR_ARG, "the error handler %#x is null, freed or invalid", (unsigned)handle);
}

int errhandler_invoke(const Errhandler *handler, void *handle, int error)
{
  const Call *call = call_current();
  if (handler->function) {
    call_reclaim();
    handler->function(handle, &error);
  } else if (handler->object.handle != MPI_ERRORS_RETURN) {
    const char *name = error_class_name(error);
    fatal("rank %d, in %s: %s (%s)", call->rank->process.id, call->info->name, error_description(),
          name ? name : "the program's own error");
  }
  return error;
}

/* MPI 4.0 gives such errors to MPI_COMM_SELF; programs from before it expect them on MPI_COMM_WORLD. */
static Comm *default_scope(const Rank *rank)
{
  return rank->self && rank->self->errhandler != errhandler_default() ? rank->self : rank->world;
}

int comm_raise(Comm *comm, int error)
{
  Call *call = call_current();
  Comm *blamed = call->blamed, *scope = blamed ? blamed : comm ? comm : default_scope(call->rank);
  call->blamed = NULL;
  MPI_Comm handle = scope ? scope->object.handle : MPI_COMM_NULL;
  error = errhandler_invoke(scope ? scope->errhandler : errhandler_default(), &handle, error);
  if (blamed)
    comm_release(blamed);
  return error;
}

int mpi_comm_create_errhandler(MPI_Comm_errhandler_function *comm_errhandler_fn, MPI_Errhandler *errhandler)
{
  if (!comm_errhandler_fn)
    return FAIL(MPI_ERR_ARG, "the function is NULL");
  Errhandler *handler = xmalloc(sizeof *handler);
  *handler = (Errhandler){.kind = OBJECT_COMM, .function = (void (*)(void *, int *, ...))comm_errhandler_fn};
  object_register(&handler->object, OBJECT_ERRHANDLER);
  *errhandler = handler->object.handle;
  return MPI_SUCCESS;
}

int mpi_comm_set_errhandler(Comm *comm, Errhandler *errhandler)
{
  if (errhandler->function && errhandler->kind != OBJECT_COMM)
    return FAIL(MPI_ERR_ARG, "the error handler was not made for communicators");
  errhandler_retain(errhandler);
  errhandler_release(comm->errhandler);
  comm->errhandler = errhandler;
  return MPI_SUCCESS;
}

int mpi_comm_get_errhandler(Comm *comm, MPI_Errhandler *errhandler)
{
  *errhandler = errhandler_retain(comm->errhandler)->object.handle;
  return MPI_SUCCESS;
}

int mpi_errhandler_free(Errhandler *errhandler, MPI_Errhandler *errhandler_handle)
{
  *errhandler_handle = MPI_ERRHANDLER_NULL;
  errhandler_release(errhandler);
  return MPI_SUCCESS;
}
