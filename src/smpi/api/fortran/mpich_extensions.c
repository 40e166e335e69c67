/* MPICH's own additions to MPI, which its Fortran library imports. No header declares them. */
#include "smpi/api/fortran/mpich.h"

#define EXTENSION(name, parameters)                                                 \
  EXPORTED int PMPIX_##name parameters;                                             \
  EXPORTED int MPIX_##name parameters __attribute__((weak, alias("PMPIX_" #name))); \
  int PMPIX_##name parameters

/* Buffers in a GPU's memory cannot be passed. */
EXTENSION(Query_cuda_support, (void)) { return false; }
EXTENSION(Query_hip_support, (void)) { return false; }
EXTENSION(Query_ze_support, (void)) { return false; }

EXTENSION(GPU_query_support, (int gpu_type, int *is_supported))
{
  (void)gpu_type;
  *is_supported = false;
  return MPI_SUCCESS;
}

#define UNSUPPORTED(name)                                                  \
  EXTENSION(name, (void))                                                  \
  {                                                                        \
    return sluice_raise("MPIX_" #name, MPI_ERR_UNSUPPORTED_OPERATION,      \
                        "this extension of MPICH is not part of MPI 4.0"); \
  }

UNSUPPORTED(Comm_agree)
UNSUPPORTED(Comm_failure_ack)
UNSUPPORTED(Comm_failure_get_acked)
UNSUPPORTED(Comm_revoke)
UNSUPPORTED(Comm_shrink)
UNSUPPORTED(Delete_error_class)
UNSUPPORTED(Delete_error_code)
UNSUPPORTED(Delete_error_string)
UNSUPPORTED(Grequest_class_allocate)
UNSUPPORTED(Grequest_class_create)
UNSUPPORTED(Grequest_start)
