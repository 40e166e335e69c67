! Calls whose arguments differ from C's. The program spawns itself; a child only sends back its arguments.
module states
  use mpi
  implicit none
  integer :: file_at_fault = 0
contains
  subroutine query(state, status, ierror)
    integer(MPI_ADDRESS_KIND) :: state
    integer :: status(MPI_STATUS_SIZE), ierror
    status(MPI_TAG) = int(state)
    call MPI_Status_set_cancelled(status, .false., ierror)
  end subroutine

  subroutine release(state, ierror)
    integer(MPI_ADDRESS_KIND) :: state
    integer :: ierror
    state = -state
    ierror = MPI_SUCCESS
  end subroutine

  subroutine cancel(state, complete, ierror)
    integer(MPI_ADDRESS_KIND) :: state
    logical :: complete
    integer :: ierror
    if (.not. complete) state = state + 1
    ierror = MPI_SUCCESS
  end subroutine

  subroutine add_state(user, datatype, count, file, position, state, ierror)
    integer :: user(*), datatype, count, file(*), ierror
    integer(MPI_OFFSET_KIND) :: position
    integer(MPI_ADDRESS_KIND) :: state
    file(:count) = user(position + 1:position + count) + int(state)
    ierror = merge(MPI_SUCCESS, MPI_ERR_TYPE, datatype == MPI_INTEGER)
  end subroutine

  subroutine four_bytes(datatype, extent, state, ierror)
    integer :: datatype, ierror
    integer(MPI_ADDRESS_KIND) :: extent, state
    extent = 4
    ierror = merge(MPI_SUCCESS, MPI_ERR_TYPE, datatype == MPI_INTEGER .and. state == 100)
  end subroutine

  subroutine note_file(file, error)
    integer :: file, error
    if (error /= MPI_SUCCESS) file_at_fault = file
  end subroutine
end module

program conventions
  use checks
  use states
  implicit none
  integer :: ierror, parent
  character(20) :: first, second

  call MPI_Init(ierror)
  call MPI_Comm_get_parent(parent, ierror)
  if (parent == MPI_COMM_NULL) then
    call spawning
    call generalized_requests
    call first_standard
    call sessions
    call files
    call report
  else
    call get_command_argument(1, first)
    call get_command_argument(2, second)
    call MPI_Send(trim(first)//'|'//second, 20, MPI_CHARACTER, 0, 0, parent, ierror)
  end if
  call MPI_Finalize(ierror)
contains
  function heard_from(children, child) result(text)
    integer, intent(in) :: children, child
    character(20) :: text
    call MPI_Recv(text, 20, MPI_CHARACTER, child, 0, children, MPI_STATUS_IGNORE, ierror)
  end function

  subroutine spawning
    character(16), parameter :: self = ' ./conventions'
    character(6) :: table(2, 3)
    integer :: children, codes(2)
    call MPI_Comm_spawn(self, MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_SELF, children, MPI_ERRCODES_IGNORE, ierror)
    call expect(heard_from(children, 0) == '|', 'MPI_ARGV_NULL')
    table(1, :) = [' a b', 'c   ', '    ']
    table(2, :) = ['d', ' ', 'x']
    call MPI_Comm_spawn_multiple(2, [self, self], table, [1, 1], [MPI_INFO_NULL, MPI_INFO_NULL], 0, MPI_COMM_SELF, &
                                 children, codes, ierror)
    call expect(heard_from(children, 0) == 'a b|c', 'a full row of arguments')
    call expect(heard_from(children, 1) == 'd|', 'a short row of arguments')
  end subroutine

  subroutine generalized_requests
    integer(MPI_ADDRESS_KIND), volatile :: state
    integer :: request, status(MPI_STATUS_SIZE)
    type(MPI_Status) :: typed
    state = 41
    call MPI_Grequest_start(query, release, cancel, state, request, ierror)
    call MPI_Cancel(request, ierror)
    call MPI_Grequest_complete(request, ierror)
    call MPI_Wait(request, status, ierror)
    call MPI_Status_f2f08(status, typed, ierror)
    call expect(typed%MPI_TAG == 42 .and. state == -42, 'a generalized request')
  end subroutine

  subroutine first_standard
    integer :: pair(2), start, next, record, extent, lower
    call MPI_Address(pair(1), start, ierror)
    call MPI_Address(pair(2), next, ierror)
    call MPI_Type_struct(2, [1, 1], [-8, next - start], [MPI_INTEGER, MPI_REAL], record, ierror)
    call MPI_Type_extent(record, extent, ierror)
    call MPI_Type_lb(record, lower, ierror)
    call expect(extent == 16 .and. lower == -8, 'addresses in default integers')
  end subroutine

  subroutine sessions
    integer :: session, length
    character(20) :: name
    call MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, session, ierror)
    length = 3
    call MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, length, name, ierror)
    call expect(name == 'mpi' .and. length == len('mpi://WORLD'), 'the name of a process set')
    call MPI_Session_finalize(session, ierror)
  end subroutine

  subroutine files
    integer :: file, handler, numbers(2)
    call MPI_Register_datarep('shifted', MPI_CONVERSION_FN_NULL, add_state, four_bytes, 100_MPI_ADDRESS_KIND, ierror)
    call MPI_File_open(MPI_COMM_SELF, 'numbers  ', MPI_MODE_CREATE + MPI_MODE_RDWR, MPI_INFO_NULL, file, ierror)
    call MPI_File_set_view(file, 0_MPI_OFFSET_KIND, MPI_INTEGER, MPI_INTEGER, 'shifted', MPI_INFO_NULL, ierror)
    call MPI_File_write(file, [1, 2], 2, MPI_INTEGER, MPI_STATUS_IGNORE, ierror)
    call MPI_File_read_at(file, 0_MPI_OFFSET_KIND, numbers, 2, MPI_INTEGER, MPI_STATUS_IGNORE, ierror)
    call expect(all(numbers == [101, 102]), 'a data representation')
    call MPI_File_create_errhandler(note_file, handler, ierror)
    call MPI_File_set_errhandler(file, handler, ierror)
    call MPI_File_seek(file, -1_MPI_OFFSET_KIND, MPI_SEEK_SET, ierror)
    call expect(file_at_fault == file, 'the error handler of a file')
    call MPI_File_close(file, ierror)
    call expect(file == MPI_FILE_NULL, 'a closed file')
  end subroutine
end program
