! The modules mpi and mpi_f08, side by side in one program.
module callbacks
  use mpi_f08
  implicit none
  integer :: errors_seen = 0
contains
  subroutine largest_magnitude(invec, inoutvec, len, datatype)
    use, intrinsic :: iso_c_binding
    type(c_ptr), value :: invec, inoutvec
    integer :: len
    type(MPI_Datatype) :: datatype
    integer, pointer :: in(:), inout(:)
    call c_f_pointer(invec, in, [len])
    call c_f_pointer(inoutvec, inout, [len])
    if (datatype == MPI_INTEGER) inout = merge(in, inout, abs(in) > abs(inout))
  end subroutine

  subroutine count_error(comm, error_code)
    type(MPI_Comm) :: comm
    integer :: error_code
    if (comm == MPI_COMM_WORLD .and. error_code == MPI_ERR_RANK) errors_seen = errors_seen + 1
  end subroutine
end module

! A profiling wrapper.
subroutine MPI_Comm_size_f08(comm, size, ierror)
  use mpi_f08, only: MPI_Comm, PMPI_Comm_size
  implicit none
  type(MPI_Comm), intent(in) :: comm
  integer :: size
  integer, optional, intent(out) :: ierror
  call PMPI_Comm_size(comm, size, ierror)
  size = -size
end subroutine

subroutine with_mpi(ring)
  use checks
  use mpi
  implicit none
  integer, intent(in) :: ring
  integer :: ierror, rank, dims(1), coords(1), graph, in, out, request, bytes
  logical :: periods(1), weighted
  double precision :: received(2)
  call MPI_Comm_rank(comm=ring, rank=rank, ierror=ierror)
  call MPI_Cart_get(ring, 1, dims, periods, coords, ierror)
  call expect(periods(1) .and. coords(1) == rank, 'logical arrays')
  call MPI_Dist_graph_create_adjacent(ring, 1, [1 - rank], MPI_UNWEIGHTED, 1, [1 - rank], MPI_UNWEIGHTED, &
                                      MPI_INFO_NULL, .false., graph, ierror)
  call MPI_Dist_graph_neighbors_count(graph, in, out, weighted, ierror)
  call expect(in == 1 .and. .not. weighted, 'MPI_UNWEIGHTED')

  received = 0
  call MPI_Irecv(received, 2, MPI_DOUBLE_PRECISION, 1 - rank, 0, ring, request, ierror)
  call MPI_Barrier(ring, ierror)
  call MPI_Send([1d0, 2d0], 2, MPI_DOUBLE_PRECISION, 1 - rank, 0, ring, ierror)
  call MPI_Wait(request, MPI_STATUS_IGNORE, ierror)
  call expect(sum(received) > 2.5d0, 'a buffer that changes behind the optimizer''s back')
  received = rank
  call MPI_Alltoallv(MPI_IN_PLACE, 0, 0, MPI_DATATYPE_NULL, received, [1, 1], [0, 1], MPI_DOUBLE_PRECISION, ring, ierror)
  call expect(all(nint(received) == [0, 1]), 'scalars for unused arrays')
  call MPI_Sizeof(received, bytes, ierror)
  call expect(bytes == 8, 'MPI_Sizeof')
end subroutine

program modules
  use, intrinsic :: iso_c_binding
  use callbacks
  use checks
  implicit none
  integer :: rank, size, number, ierror
  type(MPI_Comm) :: ring

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, size)
  call expect(size == -2, 'the profiling interface')
  call MPI_Cart_create(MPI_COMM_WORLD, 1, [2], [.true.], .false., ring)
  call expect(ring /= MPI_COMM_NULL, 'the comparison of handles')
  call with_mpi(ring%MPI_VAL)
  call large_counts
  call handlers
  call windows
  call report
  call MPI_Finalize()
contains
  subroutine large_counts
    type(MPI_Op) :: op
    type(MPI_Datatype) :: huge_type
    integer(MPI_COUNT_KIND) :: bytes
    call MPI_Op_create(largest_magnitude, .true., op)
    number = 3 - 8 * rank
    call MPI_Allreduce(MPI_IN_PLACE, number, 1_MPI_COUNT_KIND, MPI_INTEGER, op, ring)
    call expect(number == -5, 'an operation with large counts')
    call MPI_Type_contiguous(2_MPI_COUNT_KIND**33, MPI_INTEGER, huge_type)
    call MPI_Type_size(huge_type, bytes)
    call expect(bytes == 2_MPI_COUNT_KIND**35, 'a large count')
  end subroutine

  subroutine handlers
    type(MPI_Errhandler) :: handler
    call MPI_Comm_create_errhandler(count_error, handler)
    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler)
    call MPI_Send('text', 4, MPI_CHARACTER, 99, 0, MPI_COMM_WORLD, ierror)
    call expect(errors_seen == 1 .and. ierror == MPI_ERR_RANK, 'an error handler')
  end subroutine

  subroutine windows
    type(c_ptr) :: base
    type(MPI_Win) :: win
    integer, pointer, asynchronous :: exposed(:)
    integer, asynchronous :: values(5)
    integer(MPI_ADDRESS_KIND) :: unit
    logical :: found
    call MPI_Win_allocate(12_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, ring, base, win)
    call c_f_pointer(base, exposed, [3])
    call MPI_Win_get_attr(win, MPI_WIN_DISP_UNIT, unit, found)
    call expect(found .and. unit == 4, 'an attribute of a window')
    values = [1, 2, 3, 4, 5]
    call MPI_Win_fence(0, win)
    call MPI_Put(values(::2), 3, MPI_INTEGER, 1 - rank, 0_MPI_ADDRESS_KIND, 3, MPI_INTEGER, win)
    call MPI_Win_fence(0, win)
    call expect(all(exposed == [1, 3, 5]), 'a section put into a window')
    call MPI_Win_free(win)
  end subroutine
end program
