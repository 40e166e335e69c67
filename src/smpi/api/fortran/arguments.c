#include "smpi/api/fortran/arguments.h"

#include <string.h>

/* The linker warns if a program's common block is more strictly aligned, as it is with AVX. */
_Alignas(64) Sentinels sluicempi_;
_Alignas(16) char sluiceargv_[2];

/* The status is in a common block, which the runtime cannot name: C programs do not have it. */
__attribute__((constructor)) static void publish_ignored_statuses(void)
{
  MPI_F_STATUS_IGNORE = (MPI_Fint *)&sluicempi_.status_ignore;
  MPI_F_STATUSES_IGNORE = (MPI_Fint *)&sluicempi_.statuses_ignore;
}

void *buffer_from_fortran(void *buffer)
{
  if (buffer == &sluicempi_.in_place || buffer == &sluice_f08_in_place)
    return MPI_IN_PLACE;
  return buffer == &sluicempi_.bottom || buffer == &sluice_f08_bottom ? MPI_BOTTOM : buffer;
}

MPI_Status *status_from_fortran(void *status)
{
  bool ignored = status == &sluicempi_.status_ignore || status == &sluicempi_.statuses_ignore ||
                 status == &MPIR_F08_MPI_STATUS_IGNORE_OBJ || status == &MPIR_F08_MPI_STATUSES_IGNORE_OBJ;
  return ignored ? MPI_STATUS_IGNORE : status;
}

int *integers_from_fortran(int *array)
{
  if (array == &sluicempi_.unweighted || array == &sluice_f08_unweighted)
    return MPI_UNWEIGHTED;
  if (array == &sluicempi_.weights_empty || array == &sluice_f08_weights_empty)
    return MPI_WEIGHTS_EMPTY;
  return array == &sluicempi_.errcodes_ignore || array == &sluice_f08_errcodes_ignore ? MPI_ERRCODES_IGNORE : array;
}

char *string_from_fortran(const char *text, size_t length)
{
  while (length > 0 && text[length - 1] == ' ')
    length--;
  char *copy = sluice_allocate(length + 1);
  copy[length] = 0;
  return memcpy(copy, text, length);
}

char *word_from_fortran(const char *text, size_t length)
{
  for (; length > 0 && *text == ' '; length--)
    text++;
  return string_from_fortran(text, length);
}

static const char unwritten[] = "\x7f\x01unwritten";

char *string_result(void)
{
  return memcpy(sluice_allocate(MPI_MAX_LIBRARY_VERSION_STRING), unwritten, sizeof unwritten);
}

void string_deliver(char *result, char *text, size_t length)
{
  if (strcmp(result, unwritten) != 0) {
    size_t used = strnlen(result, length);
    memcpy(text, result, used);
    memset(text + used, ' ', length - used);
  }
  free(result);
}
