noinst_PROGRAMS += %D%/allreduce %D%/elastic %D%/from_table
examples_allreduce_LDADD = lib/libtutti.la
examples_elastic_LDADD = lib/libtutti.la
examples_from_table_LDADD = lib/libtutti.la
EXTRA_DIST += %D%/tables

noinst_PROGRAMS += %D%/matmul_reduce_scatter
examples_matmul_reduce_scatter_LDADD = lib/libtutti.la

noinst_PROGRAMS += %D%/hcomm_allgather
examples_hcomm_allgather_LDADD = lib/libtutti.la

# These need C++ or MPI. tests/cli/install.test builds and runs them as a user would.
EXTRA_DIST += %D%/sharded.cpp %D%/with_mpi.c

# A program for CANN, with a Makefile of its own. tests/cli/cann.test builds and runs it.
EXTRA_DIST += %D%/cann/Makefile %D%/cann/step.h %D%/cann/step.cpp %D%/cann/threads.cpp \
	%D%/cann/processes.cpp

# tests/tuning/plugins.test builds and runs it.
EXTRA_DIST += %D%/tuner/rings.c

# tests/ccu/languages.test builds the one in C++, and runs both.
noinst_PROGRAMS += %D%/ccu_allgather
examples_ccu_allgather_LDADD = lib/libtutti.la
EXTRA_DIST += %D%/ccu_allgather.cpp
