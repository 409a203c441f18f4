AC_PREREQ([2.69])
AC_INIT([Tutti], [0.1.0], [], [tutti])
AC_CONFIG_SRCDIR([src/base/error.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_CANONICAL_HOST
AS_CASE([$host_os], [linux*], [], [AC_MSG_ERROR([Tutti runs on Linux only])])
AM_CONDITIONAL([NATIVE], [test "$cross_compiling" != yes])
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])
AM_CONDITIONAL([AARCH64], [test "$host_cpu" = aarch64])

AC_PROG_CC
AC_PROG_AWK
AC_PROG_LN_S
AM_PROG_AR
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG

TUTTI_CFLAGS="-std=c11 -pthread -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes"
TUTTI_ADD_CFLAG([TUTTI_CFLAGS], [-fno-semantic-interposition])
TUTTI_ADD_CFLAG([TUTTI_CFLAGS], [-fno-plt])
AS_IF([test "$host_cpu" = x86_64], [TUTTI_ADD_CFLAG([TUTTI_CFLAGS], [-mprfchw])])
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [turn warnings into errors])])
AS_IF([test "$enable_werror" = yes], [TUTTI_CFLAGS="$TUTTI_CFLAGS -Werror"])
AC_SUBST([TUTTI_CFLAGS])
AC_ARG_ENABLE([lto], [AS_HELP_STRING([--disable-lto], [build faster, and inline less])])
AS_IF([test "$enable_lto" != no], [TUTTI_CHECK_LTO])

AC_CHECK_HEADER([ltdl.h], [], [AC_MSG_ERROR([libltdl is missing; install libltdl-dev])])
PKG_CHECK_MODULES([HWLOC], [hwloc >= 2.5], [],
  [AC_MSG_ERROR([hwloc 2.5 is missing; install libhwloc-dev])])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.10], [],
  [AC_MSG_ERROR([Jansson is missing; install libjansson-dev])])
PKG_CHECK_MODULES([SODIUM], [libsodium], [],
  [AC_MSG_ERROR([libsodium is missing; install libsodium-dev])])

PKG_CHECK_MODULES([PMIX], [pmix >= 3.0], [have_pmix=yes], [have_pmix=no])
AM_CONDITIONAL([HAVE_PMIX], [test "$have_pmix" = yes])

PKG_CHECK_MODULES([IBVERBS], [libibverbs >= 1.11], [have_ibverbs=yes], [have_ibverbs=no])
AM_CONDITIONAL([HAVE_IBVERBS], [test "$have_ibverbs" = yes])

# Benchmarks and tests use Open MPI.
PKG_CHECK_MODULES([MPI], [ompi-c], [have_mpi=yes], [have_mpi=no])
AM_CONDITIONAL([HAVE_MPI], [test "$have_mpi" = yes])
TUTTI_CHECK_INTERPOSER

AC_CONFIG_FILES([Makefile tutti.pc])
AC_OUTPUT

AC_MSG_NOTICE([

  Tutti $PACKAGE_VERSION
  prefix      $prefix
  compiler    $CC $CFLAGS
  PMIx        $have_pmix (for tutti_comm_init under mpirun and srun; from libpmix-dev)
  RDMA        $have_ibverbs (for InfiniBand and RoCE; from libibverbs-dev)
  Open MPI    $have_mpi (for bench/compare and some tests; from libopenmpi-dev)
  interposer  $interposers (for MPI programs; from libopenmpi-dev or libmpich-dev)
])
