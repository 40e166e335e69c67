! Modules, common blocks, saved variables, units and clocks are each rank's own.
module kept
  integer :: in_module = 5
end module

program own_state
  use mpi
  use kept
  implicit none
  integer :: rank, error, in_common, from_file
  integer(8) :: start, finish, rate
  real :: large(1000000), cpu
  common /block/ in_common, large
  character(16) :: name

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  in_module = in_module + rank
  in_common = rank
  large(500000) = rank
  write (name, '(a, i0)') 'unit', rank
  open (10, file=name)
  write (*, '(a, i0)', advance='no') 'rank ', rank
  call MPI_Barrier(MPI_COMM_WORLD, error)
  write (10, *) rank
  call system_clock(start, rate)
  call sleep(100)
  call system_clock(finish)
  call cpu_time(cpu)
  rewind (10)
  read (10, *) from_file
  write (*, '(6(1x, i0))') in_module, in_common, nint(large(500000)), from_file, (finish - start) / rate, nint(cpu)
  write (10, '(a)') 'left open'
  call MPI_Finalize(error)
  stop
end program
