# Sluice has no C++ of its own, so smpicxx is built even where its compiler is yet to be installed.
AC_ARG_VAR([CXX], [the C++ compiler that smpicxx runs])
AC_CHECK_PROGS([CXX], [g++ c++ clang++], [g++])
AM_CONDITIONAL([HAVE_CXX], [$CXX --version >/dev/null 2>&1])
AC_DEFINE_UNQUOTED([DEFAULT_CXX], ["$CXX"], [The compiler that smpicxx runs.])

# The bindings read array descriptors as GNU Fortran has laid them out since version 8.
AC_ARG_VAR([FC], [the GNU Fortran compiler that smpif90 runs, or no])
AC_CHECK_PROGS([FC], [gfortran], [no])
AC_MSG_CHECKING([for GNU Fortran 8 or later])
cat >conftest.F90 <<_END
#if !defined __GFORTRAN__ || __GNUC__ < 8
#error
#endif
end
_END
have_fortran=no
AS_IF([test "$FC" != no && $FC -c conftest.F90 >&AS_MESSAGE_LOG_FD 2>&1], [have_fortran=yes])
AC_MSG_RESULT([$have_fortran])
# With mpif.h, one routine takes buffers of many types, which is an error by default from version 10 on.
fortran_flags=-fallow-argument-mismatch
AS_IF([test $have_fortran = yes && $FC $fortran_flags -c conftest.F90 >&AS_MESSAGE_LOG_FD 2>&1], [], [fortran_flags=])
# A component of an array reaches only a BIND(C) routine without a copy, and before version 12 with a wrong descriptor.
fortran_descriptors=native
AS_IF([test $have_fortran = yes && test "$($FC -dumpversion | cut -d. -f1)" -ge 12], [fortran_descriptors=interoperable])
AC_SUBST([fortran_descriptors])
rm -f conftest.F90 conftest.o
AM_CONDITIONAL([HAVE_FORTRAN], [test $have_fortran = yes])
AC_DEFINE_UNQUOTED([DEFAULT_FC], ["$FC"], [The compiler that smpif90 and smpiff run.])
AC_DEFINE_UNQUOTED([FORTRAN_FLAGS], ["$fortran_flags"], [What they add to its flags.])
