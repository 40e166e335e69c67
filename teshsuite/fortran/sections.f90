! Array sections with gaps, as buffers of mpi_f08.
program sections
  use checks
  use mpi_f08
  implicit none
  integer :: rank, peer, i
  integer, asynchronous :: a(5, 4, 3), b(5, 4, 3)
  integer :: ours(5, 4, 3), theirs(5, 4, 3), wanted(5, 4, 3)
  type(MPI_Request) :: requests(2)

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  peer = 1 - rank
  ours = reshape([(100 * rank + i, i = 1, 60)], shape(a))
  theirs = ours + 100 * (peer - rank)
  call blocking
  call every_prefix
  call components
  call lasting_components
  call collectives
  call refusals
  call report
  call MPI_Finalize()
contains
  subroutine reset
    a = ours
    b = -1
    wanted = -1
  end subroutine

  subroutine blocking
    call reset
    call MPI_Sendrecv(a(5:1:-2, :, 2), 12, MPI_INTEGER, peer, 0, b(2, :, :), 12, MPI_INTEGER, peer, 0, &
                      MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    wanted(2, :, :) = reshape(theirs(5:1:-2, :, 2), [4, 3])
    call expect(all(b == wanted), 'a blocking exchange')
  end subroutine

  subroutine every_prefix
    type(MPI_Status) :: statuses(2)
    integer :: count, received, row(18)
    do count = 0, 18
      call reset
      call MPI_Irecv(b(1:5:2, 4:1:-3, :), count, MPI_INTEGER, peer, 0, MPI_COMM_WORLD, requests(1))
      call MPI_Isend(a(2:4, 2:3, :), 4_MPI_COUNT_KIND * count, MPI_BYTE, peer, 0, MPI_COMM_WORLD, requests(2))
      call MPI_Waitall(2, requests, statuses)
      call MPI_Get_count(statuses(1), MPI_INTEGER, received)
      row = reshape(theirs(2:4, 2:3, :), [18])
      row(count + 1:) = -1
      wanted(1:5:2, 4:1:-3, :) = reshape(row, [3, 2, 3])
      call expect(all(b == wanted) .and. received == count, 'part of a section')
    end do
  end subroutine

  subroutine components
    type :: pair
      integer :: key
      double precision :: value
    end type
    type(pair) :: pairs(3)
    pairs = [(pair(rank + i, 0.5d0), i = 1, 3)]
    call MPI_Allreduce(MPI_IN_PLACE, pairs%key, 3, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
    call expect(all(pairs%key == [3, 5, 7]) .and. all(pairs%value == 0.5d0), 'a component')
  end subroutine

  subroutine lasting_components
    type :: cell
      complex :: wave
      integer :: key
    end type
    type(cell), asynchronous :: few(4)
    type(cell), allocatable, asynchronous :: many(:, :)
    integer :: ierror
    if (.not. components_are_described()) return
    few = [(cell(cmplx(rank, i), -1), i = 1, 4)]
    allocate(many(3, 4), source=cell(0, 7))
    call MPI_Irecv(many(2, :)%wave, 4, MPI_COMPLEX, peer, 0, MPI_COMM_WORLD, requests(1))
    call MPI_Issend(few%wave, 4, MPI_COMPLEX, peer, 0, MPI_COMM_WORLD, requests(2), ierror)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
    call expect(all(many(2, :)%wave == [(cmplx(peer, i), i = 1, 4)]) .and. all(many(1:3:2, :)%wave == 0) &
                .and. all(many%key == 7), 'a component in a nonblocking call')
    call MPI_Iallreduce(many(1, :)%key, few%key, 4, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, requests(1))
    call MPI_Wait(requests(1), MPI_STATUS_IGNORE)
    call expect(all(few%key == 14), 'a component in a nonblocking collective')
  end subroutine

  logical function components_are_described()
    use, intrinsic :: iso_fortran_env, only: compiler_version
    character(80) :: version
    integer :: major
    version = compiler_version()
    read (version(index(version, 'version') + 8:index(version, '.') - 1), *) major
    components_are_described = major >= 12
  end function

  subroutine collectives
    logical :: done
    integer :: round
    call reset
    call MPI_Iallgather(a(1, 1, :), 3, MPI_INTEGER, b(1:3:2, 2, :), 3, MPI_INTEGER, MPI_COMM_WORLD, requests(1))
    done = .false.
    do while (.not. done)
      call MPI_Test(requests(1), done, MPI_STATUS_IGNORE)
    end do
    wanted(1:3:2, 2, :) = reshape([1, 21, 41, 101, 121, 141], [2, 3])
    call expect(all(b == wanted), 'a nonblocking collective')

    call MPI_Allreduce_init(a(1, :, 1), b(5, :, 1), 4, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL, requests(1))
    do round = 1, 2
      a = ours * round
      call MPI_Start(requests(1))
      call MPI_Wait(requests(1), MPI_STATUS_IGNORE)
      wanted(5, :, 1) = (ours(1, :, 1) + theirs(1, :, 1)) * round
      call expect(all(b == wanted), 'a persistent collective')
    end do
    b = 0
    call MPI_Request_free(requests(1))
    call expect(all(b == 0), 'an inactive request, freed')
  end subroutine

  subroutine refusals
    type(MPI_Datatype) :: triple
    integer :: ierror
    call MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN)
    call MPI_Irecv(b(1, :, 1), 5, MPI_INTEGER, 0, 0, MPI_COMM_SELF, requests(1), ierror)
    call expect(ierror == MPI_ERR_COUNT, 'a count beyond the section')
    call MPI_Type_vector(2, 1, 2, MPI_INTEGER, triple)
    call MPI_Type_commit(triple)
    call MPI_Irecv(b(1, :, 1), 1, triple, 0, 0, MPI_COMM_SELF, requests(1), ierror)
    call expect(ierror == MPI_ERR_UNSUPPORTED_OPERATION, 'a datatype that spans elements')
    call MPI_Buffer_attach(b(1, :, :), 48, ierror)
    call expect(ierror == MPI_ERR_BUFFER, 'gaps in a buffer to attach')
  end subroutine
end program
