noinst_PROGRAMS += %D%/allreduce
examples_allreduce_LDADD = lib/libtutti.la

# These need C++ or MPI. tests/cli/install.test builds and runs them as a user would.
EXTRA_DIST += %D%/sharded.cpp %D%/with_mpi.c
