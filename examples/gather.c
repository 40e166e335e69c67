/* gather BYTES: the time of one gather, and the most messages that were waiting at the root at once.
 *
 * gather:ompi_binomial wins on small blocks, with log P steps in place of P.
 * gather:ompi_basic_linear wins where all traffic shares one slow link, since no byte travels twice.
 * gather:ompi_linear_sync wins on large blocks by overlapping them, and no sender gets ahead of the root. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static unsigned long long longest_queue(MPI_T_pvar_session session, MPI_T_pvar_handle handle)
{
  unsigned long long length;
  MPI_T_pvar_read(session, handle, &length);
  return length;
}

int main(int argc, char **argv)
{
  int rank, size, provided, index, count;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int bytes = argc > 1 ? atoi(argv[1]) : 8;
  char *mine = calloc(1, (size_t)bytes), *all = calloc(rank == 0 ? (size_t)size : 1, (size_t)bytes);

  MPI_T_pvar_session session;
  MPI_T_pvar_handle queue;
  MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
  MPI_T_pvar_get_index("unexpected_queue_peak", MPI_T_PVAR_CLASS_HIGHWATERMARK, &index);
  MPI_T_pvar_session_create(&session);
  MPI_T_pvar_handle_alloc(session, index, NULL, &queue, &count);

  double start = MPI_Wtime();
  MPI_Gather(mine, bytes, MPI_CHAR, all, bytes, MPI_CHAR, 0, MPI_COMM_WORLD);
  if (rank == 0)
    printf("%.0f us, with at most %llu messages waiting\n", 1e6 * (MPI_Wtime() - start), longest_queue(session, queue));

  free(mine);
  free(all);
  MPI_T_finalize();
  return MPI_Finalize();
}
