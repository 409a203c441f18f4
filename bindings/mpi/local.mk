INTERPOSER_FILES = %D%/buffer.c %D%/buffer.h %D%/call.c %D%/call.h %D%/comms.c %D%/comms.h \
	%D%/entries.c %D%/entries.h %D%/fortran.c %D%/join.c %D%/join.h %D%/move.c %D%/move.h \
	%D%/numbers.h %D%/plain.h %D%/reduce.c %D%/reduce.h %D%/self.c %D%/self.h %D%/start.c \
	%D%/types.c %D%/types.h
# The interface is MPI's, so there is no version to give. libtutti always lies beside it; if Libtool
# knew of that library, it would link this one again to install it.
INTERPOSER_LINK = $(AM_LDFLAGS) $(LTO_CFLAGS) -avoid-version \
	-Wl,lib/.libs/libtutti.so -Wl,-rpath,'$$ORIGIN' \
	-Wl,--version-script=$(srcdir)/%D%/exports.map
EXTRA_DIST += %D%/exports.map

if INTERPOSER
lib_LTLIBRARIES += lib/libtutti-mpi.la
lib_libtutti_mpi_la_SOURCES = $(INTERPOSER_FILES)
lib_libtutti_mpi_la_CFLAGS = $(AM_CFLAGS) $(LTO_CFLAGS) $(INTERPOSED_CFLAGS)
lib_libtutti_mpi_la_LIBADD = $(INTERPOSED_LIBS)
lib_libtutti_mpi_la_LDFLAGS = $(INTERPOSER_LINK)
EXTRA_lib_libtutti_mpi_la_DEPENDENCIES = lib/libtutti.la %D%/exports.map
endif

if MPICH_INTERPOSER
lib_LTLIBRARIES += lib/libtutti-mpich.la
lib_libtutti_mpich_la_SOURCES = $(INTERPOSER_FILES)
lib_libtutti_mpich_la_CFLAGS = $(AM_CFLAGS) $(LTO_CFLAGS) $(MPICH_CFLAGS)
lib_libtutti_mpich_la_LIBADD = $(MPICH_LIBS)
lib_libtutti_mpich_la_LDFLAGS = $(INTERPOSER_LINK)
EXTRA_lib_libtutti_mpich_la_DEPENDENCIES = lib/libtutti.la %D%/exports.map
endif
