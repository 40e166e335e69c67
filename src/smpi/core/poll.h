/* The cost of calls that ask and do not wait, such as MPI_Test. */
#pragma once

/* The current rank has asked in vain. Lets `delay` pass, or more once it has been spinning for long. */
void poll_failed(double delay);
