check_LTLIBRARIES += %D%/libgate.la
tests_acl_libgate_la_SOURCES = %D%/gate.c %D%/gate.h %D%/support.h

# A gate is a task of the tests' own, so the programs that use one reach inside the library.
ACL_GATED_LIBS = %D%/libgate.la $(UNIT_LIBS)

ACL_TESTS = %D%/arena %D%/bad_input %D%/copies %D%/devices %D%/events %D%/extents %D%/memory \
	%D%/process %D%/streams %D%/threads %D%/callbacks %D%/contexts %D%/graphs %D%/pedantic
check_PROGRAMS += $(ACL_TESTS)
TESTS += $(ACL_TESTS) %D%/headers.test
EXTRA_DIST += %D%/headers.test %D%/abi.h

tests_acl_arena_LDADD = $(UNIT_LIBS)
tests_acl_arena_LDFLAGS = $(TEST_LINK)
tests_acl_extents_LDADD = $(UNIT_LIBS)
tests_acl_extents_LDFLAGS = $(TEST_LINK)
tests_acl_bad_input_LDADD = $(USER_LIBS)
tests_acl_bad_input_LDFLAGS = $(TEST_LINK)
tests_acl_memory_LDADD = $(USER_LIBS)
tests_acl_memory_LDFLAGS = $(TEST_LINK)
tests_acl_process_LDADD = $(USER_LIBS)
tests_acl_process_LDFLAGS = $(TEST_LINK)
tests_acl_copies_LDADD = $(ACL_GATED_LIBS)
tests_acl_copies_LDFLAGS = $(TEST_LINK)
tests_acl_devices_LDADD = $(ACL_GATED_LIBS)
tests_acl_devices_LDFLAGS = $(TEST_LINK)
tests_acl_events_LDADD = $(ACL_GATED_LIBS)
tests_acl_events_LDFLAGS = $(TEST_LINK)
tests_acl_streams_LDADD = $(ACL_GATED_LIBS)
tests_acl_streams_LDFLAGS = $(TEST_LINK)
tests_acl_threads_LDADD = $(ACL_GATED_LIBS)
tests_acl_threads_LDFLAGS = $(TEST_LINK)
tests_acl_callbacks_LDADD = $(USER_LIBS)
tests_acl_callbacks_LDFLAGS = $(TEST_LINK)
tests_acl_contexts_LDADD = $(USER_LIBS)
tests_acl_contexts_LDFLAGS = $(TEST_LINK)
tests_acl_graphs_LDADD = $(USER_LIBS)
tests_acl_graphs_LDFLAGS = $(TEST_LINK)
tests_acl_pedantic_LDADD = $(USER_LIBS)
tests_acl_pedantic_LDFLAGS = $(TEST_LINK)
