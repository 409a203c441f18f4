check_PROGRAMS += %D%/queues %D%/resources
TESTS += %D%/queues %D%/resources

# Threads of no communicator. It queues tasks of its own, and so reaches inside the library.
tests_hcomm_queues_SOURCES = %D%/queues.c %D%/queues.h %D%/queues_cache.c %D%/queues_input.c \
	%D%/queues_ring.c
tests_hcomm_queues_LDADD = $(ACL_GATED_LIBS)
tests_hcomm_queues_LDFLAGS = $(TEST_LINK)

tests_hcomm_resources_SOURCES = %D%/resources.c %D%/resources.h %D%/resources_asccomm.c \
	%D%/resources_headers.c %D%/resources_kernels.c
tests_hcomm_resources_LDADD = $(HCCL_TEST_LIBS)
tests_hcomm_resources_LDFLAGS = $(TEST_LINK)

check_LTLIBRARIES += %D%/kernels.la
tests_hcomm_kernels_la_SOURCES = %D%/kernels.c %D%/kernels.h
tests_hcomm_kernels_la_LDFLAGS = $(PLUGIN_LINK) -rpath /nowhere

# Each job runs on shm and on tcp, and in tests/verbs/guest.sh on verbs.
check_PROGRAMS += %D%/channels
TESTS += %D%/channels %D%/allgather.test
EXTRA_DIST += %D%/allgather.test
tests_hcomm_channels_SOURCES = %D%/channels.c %D%/channels.h %D%/channels_endpoints.c \
	%D%/channels_faults.c %D%/channels_moves.c %D%/channels_setup.c
tests_hcomm_channels_LDADD = $(HCCL_TEST_LIBS)
tests_hcomm_channels_LDFLAGS = $(TEST_LINK)
