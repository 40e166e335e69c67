C     mpif.h in fixed form: sentinels, strings, indices and attributes.
      program header
      implicit none
      include 'mpif.h'
      integer ierr, rank, failures
      common /results/ failures
      failures = 0
      call MPI_Init(ierr)
      call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
      call sentinels(rank)
      call strings
      call indices
      call attributes
      call operations(rank)
      call MPI_Allreduce(MPI_IN_PLACE, failures, 1, MPI_INTEGER,
     &     MPI_SUM, MPI_COMM_WORLD, ierr)
      if (rank .eq. 0) print '(I0, A)', failures, ' failures'
      call MPI_Finalize(ierr)
      end

      subroutine expect(holds, what)
      implicit none
      logical holds
      character*(*) what
      integer failures
      common /results/ failures
      if (holds) return
      print *, 'wrong: ', what
      failures = failures + 1
      end

      subroutine sentinels(rank)
      implicit none
      include 'mpif.h'
      integer rank, ierr, total, placed, status(MPI_STATUS_SIZE)
      integer(MPI_ADDRESS_KIND) address(1)
      double precision start
      volatile total
      start = MPI_Wtime()
      total = rank + 1
      call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM,
     &     MPI_COMM_WORLD, ierr)
      call expect(total .eq. 3, 'MPI_IN_PLACE')
      call expect(MPI_Wtime() .gt. start, 'MPI_Wtime')
      call MPI_Get_address(total, address, ierr)
      call MPI_Type_create_hindexed(1, [1], address, MPI_INTEGER,
     &     placed, ierr)
      call MPI_Type_commit(placed, ierr)
      call MPI_Sendrecv(rank, 1, MPI_INTEGER, 1 - rank, 7, MPI_BOTTOM,
     &     1, placed, 1 - rank, 7, MPI_COMM_WORLD, status, ierr)
      call expect(total .eq. 1 - rank, 'MPI_BOTTOM')
      call expect(status(MPI_SOURCE) .eq. 1 - rank, 'MPI_SOURCE')
      call expect(status(MPI_TAG) .eq. 7, 'MPI_TAG')
      call MPI_Sendrecv_replace(total, 1, MPI_INTEGER, 1 - rank, 7,
     &     1 - rank, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE, ierr)
      call expect(all(MPI_STATUS_IGNORE .eq. 0), 'MPI_STATUS_IGNORE')
      end

      subroutine strings
      implicit none
      include 'mpif.h'
      integer ierr, info, length
      logical found
      character*12 text
      call MPI_Comm_set_name(MPI_COMM_SELF, ' me   ', ierr)
      text = repeat('x', 12)
      call MPI_Comm_get_name(MPI_COMM_SELF, text, length, ierr)
      call expect(text .eq. ' me' .and. length .eq. 3, 'a name')
      call MPI_Info_create(info, ierr)
      call MPI_Info_set(info, '  key ', ' a value  ', ierr)
      call MPI_Info_get(info, 'other', 12, text, found, ierr)
      call expect(.not. found .and. text .eq. ' me', 'a missing key')
      call MPI_Info_get(info, 'key', 12, text, found, ierr)
      call expect(found .and. text .eq. 'a value', 'a value')
      length = 3
      call MPI_Info_get_string(info, 'key', length, text, found, ierr)
      call expect(text .eq. 'a v' .and. length .eq. 7, 'a cut value')
      end

      subroutine indices
      implicit none
      include 'mpif.h'
      integer ierr, requests(3), which, done, list(3), unused
      requests = MPI_REQUEST_NULL
      call MPI_Waitany(3, requests, which, MPI_STATUS_IGNORE, ierr)
      call expect(which .eq. MPI_UNDEFINED, 'no index')
      call MPI_Irecv(unused, 0, MPI_INTEGER, MPI_PROC_NULL, 0,
     &     MPI_COMM_SELF, requests(2), ierr)
      call MPI_Waitany(3, requests, which, MPI_STATUS_IGNORE, ierr)
      call expect(which .eq. 2, 'an index')
      call MPI_Irecv(unused, 0, MPI_INTEGER, MPI_PROC_NULL, 0,
     &     MPI_COMM_SELF, requests(3), ierr)
      call MPI_Waitsome(3, requests, done, list, MPI_STATUSES_IGNORE,
     &     ierr)
      call expect(done .eq. 1 .and. list(1) .eq. 3, 'indices')
      end

      subroutine add_state(comm, key, state, old, new, copied, ierr)
      implicit none
      include 'mpif.h'
      integer comm, key, ierr
      integer(MPI_ADDRESS_KIND) state, old, new
      logical copied
      new = old + state
      copied = comm .eq. MPI_COMM_SELF .and. key .ne. 0
      ierr = MPI_SUCCESS
      end

      subroutine attributes
      implicit none
      include 'mpif.h'
      external add_state
      integer ierr, key, old_key, copy, narrow
      integer(MPI_ADDRESS_KIND) wide, state
      logical found
      call MPI_Attr_get(MPI_COMM_WORLD, MPI_WTIME_IS_GLOBAL, narrow,
     &     found, ierr)
      call expect(found .and. narrow .eq. 1, 'a predefined attribute')
      state = 5
      call MPI_Comm_create_keyval(add_state, MPI_COMM_NULL_DELETE_FN,
     &     key, state, ierr)
      state = 0
      call MPI_Keyval_create(MPI_DUP_FN, MPI_NULL_DELETE_FN, old_key, 0,
     &     ierr)
      call MPI_Comm_set_attr(MPI_COMM_SELF, key, 2_8**40, ierr)
      call MPI_Attr_put(MPI_COMM_SELF, old_key, -3, ierr)
      call MPI_Comm_dup(MPI_COMM_SELF, copy, ierr)
      call MPI_Comm_get_attr(copy, key, wide, found, ierr)
      call expect(found .and. wide .eq. 2_8**40 + 5, 'a wide copy')
      call MPI_Comm_get_attr(copy, old_key, wide, found, ierr)
      call expect(found .and. wide .eq. -3, 'a narrow copy')
      call MPI_Comm_free(copy, ierr)
      end

      subroutine concatenate(in, inout, count, datatype)
      implicit none
      include 'mpif.h'
      integer count, datatype, in(count), inout(count)
      if (datatype .eq. MPI_INTEGER) inout = in * 10 + inout
      end

      subroutine operations(rank)
      implicit none
      include 'mpif.h'
      external concatenate
      integer rank, ierr, op, digits
      logical commutes
      call MPI_Op_create(concatenate, .false., op, ierr)
      call MPI_Op_commutative(op, commutes, ierr)
      call MPI_Allreduce(rank + 1, digits, 1, MPI_INTEGER, op,
     &     MPI_COMM_WORLD, ierr)
      call expect(digits .eq. 12 .and. .not. commutes, 'an operation')
      end
