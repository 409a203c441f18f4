TESTS += %D%/applications.test %D%/interposer.test
EXTRA_DIST += %D%/applications.test %D%/interposer.test %D%/caller.F90
MPI_PROGRAM_FILES = %D%/checks.h %D%/communicators.c %D%/program.c %D%/results.c %D%/trial.c \
	%D%/trial.h %D%/waits.c

if HAVE_MPI
check_PROGRAMS += %D%/program
tests_mpi_program_SOURCES = $(MPI_PROGRAM_FILES)
tests_mpi_program_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir)/tests $(MPI_CFLAGS)
tests_mpi_program_LDADD = tests/libtap.la $(MPI_LIBS)
tests_mpi_program_LDFLAGS = $(TEST_LINK)
endif

if HAVE_MPICH
check_PROGRAMS += %D%/program-mpich
tests_mpi_program_mpich_SOURCES = $(MPI_PROGRAM_FILES)
tests_mpi_program_mpich_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir)/tests $(MPICH_CFLAGS)
tests_mpi_program_mpich_LDADD = tests/libtap.la $(MPICH_INTERPOSER_LIB) $(MPICH_LIBS)
tests_mpi_program_mpich_LDFLAGS = $(TEST_LINK)
EXTRA_tests_mpi_program_mpich_DEPENDENCIES = $(MPICH_INTERPOSER_LIB)
endif
