#include "smpi/environment/errhandler.h"

#include "smpi/calls/environment.h"
#include "smpi/core/call.h"
#include "smpi/diagnosis/failure.h"
#include "smpi/environment/rank_state.h"

/* MPICH's C++ binding throws by itself when a call returns an error. */
enum { ERRORS_THROW_EXCEPTIONS = 0x54000002 };

static Errhandler predefined[] = {{.object.handle = MPI_ERRORS_ARE_FATAL},
                                  {.object.handle = MPI_ERRORS_RETURN},
                                  {.object.handle = ERRORS_THROW_EXCEPTIONS},
                                  {.object.handle = MPI_ERRORS_ABORT}};

static Errhandler never_set = {.object.handle = MPI_ERRORS_ARE_FATAL};

Errhandler *errhandler_default(void) { return &never_set; }

Errhandler *errhandler_returning(void) { return &predefined[1]; }

int errhandler_create(ObjectKind kind, HandlerFunction *function, MPI_Errhandler *handle)
{
  if (!function)
    return FAIL(MPI_ERR_ARG, "the function is NULL");
  Errhandler *handler = xmalloc(sizeof *handler);
  *handler = (Errhandler){.kind = kind, .function = function};
  object_register(&handler->object, OBJECT_ERRHANDLER);
  *handle = handler->object.handle;
  return MPI_SUCCESS;
}

int errhandler_check(const Errhandler *handler, ObjectKind kind)
{
  return handler->function && handler->kind != kind
             ? FAIL(MPI_ERR_ARG, "the error handler was made for another kind of object")
             : MPI_SUCCESS;
}

int errhandler_set(Errhandler **current, Errhandler *handler, ObjectKind kind)
{
  TRY(errhandler_check(handler, kind));
  errhandler_retain(handler);
  errhandler_release(*current);
  *current = handler;
  return MPI_SUCCESS;
}

int errhandler_resolve(MPI_Errhandler handle, Errhandler **handler)
{
  *handler = object_find(handle, OBJECT_ERRHANDLER);
  for (size_t i = 0; i < LENGTH(predefined); i++)
    if (predefined[i].object.handle == handle)
      *handler = &predefined[i];
  return *handler ? MPI_SUCCESS
                  : FAIL(MPI_ERR_ARG, "the error handler %#x is null, freed or invalid", (unsigned)handle);
}

static int run_handler(const Errhandler *handler, void *handle, int error)
{
  const Call *call = call_current();
  RankEnvironment *environment = rank_environment(call->rank);
  free(environment->latest_cause);
  environment->latest_cause = xformat("%s: %s", call->info->name, error_description());
  environment->latest_error = error;
  if (handler->function) {
    call_reclaim();
    if (handler->proxy)
      handler->proxy(handler, handle, &error);
    else
      handler->function(handle, &error);
  } else if (handler->object.handle == MPI_ERRORS_ARE_FATAL || handler->object.handle == MPI_ERRORS_ABORT) {
    failure_of_call(error);
  }
  return error;
}

int errhandler_invoke(const Errhandler *handler, void *handle, int error)
{
  const Comm *world = rank_current()->world;
  return handler == &never_set && world ? run_handler(world->errhandler, &(MPI_Comm){MPI_COMM_WORLD}, error)
                                        : run_handler(handler, handle, error);
}

int errhandler_call(const Errhandler *handler, void *handle, int error)
{
  run_handler(handler, handle, FAIL(error, "the program raised the error %d", error));
  return MPI_SUCCESS;
}

/* MPI 4.0 gives such errors to MPI_COMM_SELF; programs from before it expect them on MPI_COMM_WORLD. */
static Comm *default_scope(const Rank *rank)
{
  return rank->self && rank->self->errhandler->object.handle != MPI_ERRORS_ARE_FATAL ? rank->self : rank->world;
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
  return errhandler_create(OBJECT_COMM, (HandlerFunction *)comm_errhandler_fn, errhandler);
}

int mpi_comm_set_errhandler(Comm *comm, Errhandler *errhandler)
{
  return errhandler_set(&comm->errhandler, errhandler, OBJECT_COMM);
}

int mpi_comm_call_errhandler(Comm *comm, int errorcode)
{
  return errhandler_call(comm->errhandler, &(MPI_Comm){comm->object.handle}, errorcode);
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
