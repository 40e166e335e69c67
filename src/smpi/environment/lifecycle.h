/* A rank may use MPI from MPI_Init to MPI_Finalize, and also while it has an open session. */
#pragma once

/* These may block. */
void lifecycle_open_session(void);
void lifecycle_close_session(void);

/* Returns the level of thread support that the current rank gets. It keeps the highest. */
int lifecycle_grant(int required);
