! ring ROUNDS: a shift round a ring, through the Fortran bindings. It prints what the C programs do.
program ring
  implicit none
  include 'mpif.h'
  integer :: rank, ranks, rounds, round, sent, received, wrong, total, error
  double precision :: last
  character(len=16) :: argument

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  call get_command_argument(1, argument)
  read (argument, *) rounds
  wrong = 0
  do round = 1, rounds
    sent = rank + round
    call MPI_Sendrecv(sent, 1, MPI_INTEGER, mod(rank + 1, ranks), 0, received, 1, MPI_INTEGER, &
                      mod(rank + ranks - 1, ranks), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    if (received /= mod(rank + ranks - 1, ranks) + round) wrong = wrong + 1
  end do
  last = MPI_Wtime()
  call MPI_Reduce(wrong, total, 1, MPI_INTEGER, MPI_SUM, 0, MPI_COMM_WORLD, error)
  if (rank == 0) print '("last=", es15.9, " mean=", es15.9, " wrong=", i0)', last, last, total
  call MPI_Finalize(error)
end program
