#include "smpi/api/fortran/loan.h"

#include <stdlib.h>

__thread Loan latest_loan;

EXPORTED void __wrap_free(void *memory);

void __wrap_free(void *memory)
{
  for (size_t i = 0; latest_loan.call && memory && i < LENGTH(latest_loan.buffers); i++)
    if (latest_loan.buffers[i] == memory)
      sluice_loan_recall(&latest_loan, __builtin_return_address(0));
  free(memory);
}
