! Counts what the test programs find wrong.
module checks
  implicit none
  integer :: failures = 0
contains
  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds) return
    print *, 'wrong: ', what
    failures = failures + 1
  end subroutine

  subroutine report
    print '(I0, A)', failures, ' failures'
  end subroutine
end module
