# TUTTI_CHECK_INTERPOSER: chooses the MPI of libtutti-mpi.so, and sets $interposers for the summary.
# No one binary fits both Open MPI and MPICH, so beside another MPI, MPICH gets libtutti-mpich.so.
AC_DEFUN([TUTTI_CHECK_INTERPOSER], [
  AC_ARG_WITH([mpi], [AS_HELP_STRING([--with-mpi=PACKAGE],
    [build libtutti-mpi.so for this MPI, as pkg-config names it @<:@ompi-c, or else mpich@:>@])],
    [], [with_mpi=auto])
  PKG_CHECK_MODULES([MPICH], [mpich], [have_mpich=yes], [have_mpich=no])
  AS_CASE([$with_mpi:$have_mpi:$have_mpich],
    [auto:yes:* | yes:yes:* | openmpi:*], [with_mpi=ompi-c],
    [auto:no:yes | yes:no:*], [with_mpi=mpich],
    [auto:*], [with_mpi=no])

  interposers=no
  AS_IF([test "$with_mpi" != no], [
    PKG_CHECK_MODULES([INTERPOSED], [$with_mpi], [interposers="for $with_mpi"],
      [AC_MSG_ERROR([pkg-config finds no $with_mpi; install that MPI, or set PKG_CONFIG_PATH])])])
  AS_CASE([$with_mpi:$have_mpich],
    [mpich:*], [MPICH_INTERPOSER_LIB=lib/libtutti-mpi.la],
    [no:* | *:no], [MPICH_INTERPOSER_LIB=],
    [MPICH_INTERPOSER_LIB=lib/libtutti-mpich.la interposers="$interposers and mpich"])
  AC_SUBST([MPICH_INTERPOSER_LIB])
  AM_CONDITIONAL([INTERPOSER], [test "$with_mpi" != no])
  AM_CONDITIONAL([MPICH_INTERPOSER], [test "$MPICH_INTERPOSER_LIB" = lib/libtutti-mpich.la])
  AM_CONDITIONAL([HAVE_MPICH], [test -n "$MPICH_INTERPOSER_LIB"])
])
