! Buffers of the module mpi that the compiler passes as temporary copies.
program temporaries
  use checks
  use mpi
  implicit none
  type :: pair
    integer :: key
    real :: value
  end type
  integer, parameter :: n = 5000
  integer :: grid(2, n), row(n), requests(4), window, ierror, i
  integer, allocatable :: spare(:)
  type(pair) :: pairs(n)
  character(8) :: mistake

  call MPI_Init(ierror)
  call get_command_argument(1, mistake)
  do i = 1, n
    grid(:, i) = [i, n + i]
    pairs(i) = pair(-i, 0)
  end do
  if (mistake == 'receive') call MPI_Irecv(grid(1, :), n, MPI_INTEGER, 0, 0, MPI_COMM_SELF, requests(1), ierror)

  call MPI_Isend(grid(2, :), n, MPI_INTEGER, 0, 1, MPI_COMM_SELF, requests(1), ierror)
  call MPI_Isend(grid(1, :), n, MPI_INTEGER, 0, 2, MPI_COMM_SELF, requests(2), ierror)
  call MPI_Isend(pairs%key, n, MPI_INTEGER, 0, 3, MPI_COMM_SELF, requests(3), ierror)
  call MPI_Isend(pairs%key * 2, n, MPI_INTEGER, 0, 4, MPI_COMM_SELF, requests(4), ierror)
  call receive(1, grid(2, :))
  call receive(2, grid(1, :))
  call receive(3, pairs%key)
  call receive(4, pairs%key * 2)
  call MPI_Waitall(4, requests, MPI_STATUSES_IGNORE, ierror)

  call MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_SELF, window, ierror)
  allocate(spare(n))
  call MPI_Win_attach(window, spare, 4_MPI_ADDRESS_KIND * n, ierror)
  call MPI_Win_detach(window, spare, ierror)
  deallocate(spare)
  if (mistake == 'window') call MPI_Win_attach(window, grid(1, :), 4_MPI_ADDRESS_KIND * n, ierror)
  call MPI_Win_free(window, ierror)
  call report
  call MPI_Finalize(ierror)
contains
  subroutine receive(tag, wanted)
    integer, intent(in) :: tag, wanted(:)
    call MPI_Recv(row, n, MPI_INTEGER, 0, tag, MPI_COMM_SELF, MPI_STATUS_IGNORE, ierror)
    call expect(all(row == wanted), 'a small send from a temporary')
  end subroutine
end program
