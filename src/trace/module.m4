PKG_CHECK_MODULES([DW], [libdw])
OPTIONAL_CFLAGS="$OPTIONAL_CFLAGS $DW_CFLAGS"

# Debian gives the library a longer name than its makers do.
saved_LIBS=$LIBS
LIBS=
AC_CHECK_HEADER([otf2/otf2.h], [AC_SEARCH_LIBS([OTF2_GlobalDefWriter_WriteInterComm], [otf2 open-trace-format2])])
AC_SUBST([OTF2_LIBS], [$LIBS])
LIBS=$saved_LIBS
AM_CONDITIONAL([HAVE_OTF2], [test -n "$OTF2_LIBS"])
AS_IF([test -n "$OTF2_LIBS"], [AC_DEFINE([HAVE_OTF2], [1], [Whether traces can be written with libotf2])],
      [AC_MSG_WARN([without libotf2 3.0 or later, no OTF2 traces can be written])])
