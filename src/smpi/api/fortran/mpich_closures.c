/* Callbacks that carry a state, through which the Fortran library of MPICH 4.3 and later makes its operations and
 * error handlers. An object may outlive its rank's globals, so the state's destructor is never run. */
#include "smpi/api/entry.h"

typedef void OpCallback(void *in, void *inout, MPI_Count count, MPI_Datatype datatype, void *state);
typedef void HandlerCallback(int handle, int error, void *state);
typedef void FileHandlerCallback(MPI_File file, int error, void *state);
typedef void Destructor(void *state);

/* Each is freed as its first member. */
typedef struct {
  Op op;
  OpCallback *callback;
  void *state;
} OpClosure;

typedef struct {
  Errhandler handler;
  void *state;
} HandlerClosure;

static void call_op(void *in, void *inout, int count, MPI_Datatype datatype, MPI_User_function *function)
{
  const OpClosure *closure = (void *)function;
  closure->callback(in, inout, count, datatype, closure->state);
}

EXPORTED int MPIX_Op_create_x(OpCallback *callback, Destructor *destructor, int commute, void *state, MPI_Op *op);
int MPIX_Op_create_x(OpCallback *callback, Destructor *destructor, int commute, void *state, MPI_Op *op)
{
  (void)destructor;
  OpClosure *closure = xmalloc(sizeof *closure);
  *closure = (OpClosure){{.commutative = commute, .function = (void *)closure, .proxy = call_op}, callback, state};
  object_register(&closure->op.object, OBJECT_OP);
  *op = closure->op.object.handle;
  return MPI_SUCCESS;
}

static void call_handler(const Errhandler *handler, void *handle, int *error)
{
  void *callback = (void *)handler->function, *state = ((const HandlerClosure *)handler)->state;
  if (handler->kind == OBJECT_FILE)
    ((FileHandlerCallback *)callback)(*(MPI_File *)handle, *error, state);
  else
    ((HandlerCallback *)callback)(*(int *)handle, *error, state);
}

static int create_handler(ObjectKind kind, HandlerFunction *callback, void *state, MPI_Errhandler *errhandler)
{
  HandlerClosure *closure = xmalloc(sizeof *closure);
  *closure = (HandlerClosure){{.kind = kind, .function = callback, .proxy = call_handler}, state};
  object_register(&closure->handler.object, OBJECT_ERRHANDLER);
  *errhandler = closure->handler.object.handle;
  return MPI_SUCCESS;
}

#define HANDLER_CONSTRUCTOR(name, kind)                                                                      \
  EXPORTED int name(HandlerFunction *callback, Destructor *destructor, void *state, MPI_Errhandler *handle); \
  int name(HandlerFunction *callback, Destructor *destructor, void *state, MPI_Errhandler *handle)           \
  {                                                                                                          \
    (void)destructor;                                                                                        \
    return create_handler(kind, callback, state, handle);                                                    \
  }

HANDLER_CONSTRUCTOR(MPIX_Comm_create_errhandler_x, OBJECT_COMM)
HANDLER_CONSTRUCTOR(MPIX_File_create_errhandler_x, OBJECT_FILE)
HANDLER_CONSTRUCTOR(MPIX_Session_create_errhandler_x, OBJECT_SESSION)
HANDLER_CONSTRUCTOR(MPIX_Win_create_errhandler_x, OBJECT_WIN)
