#include "smpi/api/fortran/exceptions.h"

int fortran_init(void) { return MPI_Init(NULL, NULL); }
int fortran_init_thread(int required, int *provided) { return MPI_Init_thread(NULL, NULL, required, provided); }
int fortran_info_create_env(MPI_Info *info) { return MPI_Info_create_env(0, NULL, info); }

/* A call that fails may still have set its indices. */
static int count_from_one(int error, int *indices, const int *count)
{
  for (int i = 0; i < *count; i++)
    indices[i] += indices[i] != MPI_UNDEFINED;
  return error;
}

int fortran_waitany(int count, MPI_Request *requests, int *index, MPI_Status *status)
{
  *index = MPI_UNDEFINED;
  return count_from_one(MPI_Waitany(count, requests, index, status), index, &(int){1});
}

int fortran_testany(int count, MPI_Request *requests, int *index, int *flag, MPI_Status *status)
{
  *index = MPI_UNDEFINED;
  return count_from_one(MPI_Testany(count, requests, index, flag, status), index, &(int){1});
}

int fortran_waitsome(int incount, MPI_Request *requests, int *outcount, int *indices, MPI_Status *statuses)
{
  *outcount = 0;
  return count_from_one(MPI_Waitsome(incount, requests, outcount, indices, statuses), indices, outcount);
}

int fortran_testsome(int incount, MPI_Request *requests, int *outcount, int *indices, MPI_Status *statuses)
{
  *outcount = 0;
  return count_from_one(MPI_Testsome(incount, requests, outcount, indices, statuses), indices, outcount);
}

int fortran_buffer_detach(void *unused, int *size) { return MPI_Buffer_detach((void *)&unused, size); }

/* Being called is all its work: the compiler must then take the buffer to have changed. */
void fortran_f_sync_reg(void *buffer) { (void)buffer; }

int fortran_sizeof(const Section *x, int *size)
{
  *size = (int)x->element_bytes;
  return MPI_SUCCESS;
}

int fortran_info_get_string(MPI_Info info, const char *key, int *buflen, char *value, int *flag)
{
  int room = *buflen > 0 ? LESSER(*buflen, MPI_MAX_INFO_VAL) + 1 : *buflen;
  int error = MPI_Info_get_string(info, key, &room, value, flag);
  if (!error && *flag)
    *buflen = room - 1;
  return error;
}
