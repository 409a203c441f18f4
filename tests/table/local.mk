check_LTLIBRARIES += %D%/libdraft.la
tests_table_libdraft_la_SOURCES = %D%/draft.c %D%/draft.h
tests_table_libdraft_la_LIBADD = $(JANSSON_LIBS)

TABLE_TESTS = %D%/parsing %D%/venues %D%/joining %D%/graph
check_PROGRAMS += $(TABLE_TESTS)
TESTS += $(TABLE_TESTS)

tests_table_parsing_LDADD = $(UNIT_LIBS)
tests_table_parsing_LDFLAGS = $(TEST_LINK)
tests_table_venues_LDADD = %D%/libdraft.la $(UNIT_LIBS)
tests_table_venues_LDFLAGS = $(TEST_LINK)
tests_table_joining_LDADD = %D%/libdraft.la $(HCCL_TEST_LIBS)
tests_table_joining_LDFLAGS = $(TEST_LINK)
tests_table_graph_LDADD = %D%/libdraft.la $(HCCL_TEST_LIBS)
tests_table_graph_LDFLAGS = $(TEST_LINK)

TABLE_SHELL_TESTS = %D%/rehearsal.test %D%/cluster.test
TESTS += $(TABLE_SHELL_TESTS)
EXTRA_DIST += $(TABLE_SHELL_TESTS) %D%/samples.sh
