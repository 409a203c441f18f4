# The HCCL interface as a program sees it. harness/job.h tells how to repeat or narrow a run.
check_LTLIBRARIES += %D%/libharness.la
tests_hccl_libharness_la_SOURCES = \
	%D%/harness/buffer.c %D%/harness/buffer.h \
	%D%/harness/call.h \
	%D%/harness/draw.c %D%/harness/draw.h \
	%D%/harness/executors.c %D%/harness/executors.h \
	%D%/harness/job.c %D%/harness/job.h \
	%D%/harness/layout.c %D%/harness/layout.h \
	%D%/harness/numbers.c %D%/harness/numbers.h \
	%D%/harness/operations.c %D%/harness/operations.h \
	%D%/harness/random.h \
	%D%/harness/reference.c %D%/harness/reference.h \
	%D%/harness/trial.c %D%/harness/trial.h
HCCL_TEST_LIBS = %D%/libharness.la $(USER_LIBS)

check_LTLIBRARIES += %D%/hollow.la
tests_hccl_hollow_la_SOURCES = %D%/hollow.c
tests_hccl_hollow_la_LDFLAGS = $(PLUGIN_LINK) -rpath /nowhere

# Two versions of one plugin, each in a folder of its own.
check_LTLIBRARIES += %D%/old/guest.la %D%/new/guest.la
tests_hccl_old_guest_la_SOURCES = %D%/guest.c
tests_hccl_old_guest_la_LDFLAGS = $(PLUGIN_LINK) -rpath /nowhere
tests_hccl_new_guest_la_SOURCES = %D%/guest.c
tests_hccl_new_guest_la_CPPFLAGS = $(AM_CPPFLAGS) -DDIRECTION=-1
tests_hccl_new_guest_la_LDFLAGS = $(PLUGIN_LINK) -rpath /nowhere

HCCL_TESTS = \
	%D%/reference \
	%D%/shapes \
	%D%/types \
	%D%/sequences \
	%D%/uneven \
	%D%/transfers \
	%D%/groups \
	%D%/replays \
	%D%/interruptions \
	%D%/subcomms \
	%D%/strict \
	%D%/huge \
	%D%/uncached \
	%D%/plans \
	%D%/agreement \
	%D%/streams \
	%D%/forcing \
	%D%/paths \
	%D%/process \
	%D%/departures \
	%D%/readonly \
	%D%/arguments \
	%D%/faults \
	%D%/creation \
	%D%/lifecycle \
	%D%/windows \
	%D%/settings \
	%D%/damaged
check_PROGRAMS += $(HCCL_TESTS)
TESTS += $(HCCL_TESTS)

tests_hccl_reference_LDADD = $(HCCL_TEST_LIBS)
tests_hccl_reference_LDFLAGS = $(TEST_LINK)

tests_hccl_shapes_LDADD = $(HCCL_TEST_LIBS)
tests_hccl_shapes_LDFLAGS = $(TEST_LINK)

tests_hccl_types_LDADD = $(HCCL_TEST_LIBS)
tests_hccl_types_LDFLAGS = $(TEST_LINK)

tests_hccl_sequences_LDADD = $(HCCL_TEST_LIBS)
tests_hccl_sequences_LDFLAGS = $(TEST_LINK)

tests_hccl_uneven_LDADD = $(HCCL_TEST_LIBS)
tests_hccl_uneven_LDFLAGS = $(TEST_LINK)

tests_hccl_transfers_LDADD = $(HCCL_TEST_LIBS)
tests_hccl_transfers_LDFLAGS = $(TEST_LINK)

tests_hccl_groups_LDADD = $(HCCL_TEST_LIBS)
tests_hccl_groups_LDFLAGS = $(TEST_LINK)

tests_hccl_replays_LDADD = $(HCCL_TEST_LIBS)
tests_hccl_replays_LDFLAGS = $(TEST_LINK)

tests_hccl_interruptions_LDADD = $(HCCL_TEST_LIBS)
tests_hccl_interruptions_LDFLAGS = $(TEST_LINK)

tests_hccl_subcomms_LDADD = $(HCCL_TEST_LIBS)
tests_hccl_subcomms_LDFLAGS = $(TEST_LINK)

tests_hccl_strict_LDADD = $(HCCL_TEST_LIBS)
tests_hccl_strict_LDFLAGS = $(TEST_LINK)

tests_hccl_huge_LDADD = $(HCCL_TEST_LIBS)
tests_hccl_huge_LDFLAGS = $(TEST_LINK)

tests_hccl_uncached_LDADD = $(HCCL_TEST_LIBS)
tests_hccl_uncached_LDFLAGS = $(TEST_LINK)

tests_hccl_plans_LDADD = $(HCCL_TEST_LIBS)
tests_hccl_plans_LDFLAGS = $(TEST_LINK)

tests_hccl_agreement_LDADD = $(HCCL_TEST_LIBS)
tests_hccl_agreement_LDFLAGS = $(TEST_LINK)

tests_hccl_streams_LDADD = $(HCCL_TEST_LIBS)
tests_hccl_streams_LDFLAGS = $(TEST_LINK)

tests_hccl_forcing_LDADD = $(HCCL_TEST_LIBS)
tests_hccl_forcing_LDFLAGS = $(TEST_LINK)

tests_hccl_paths_LDADD = $(HCCL_TEST_LIBS)
tests_hccl_paths_LDFLAGS = $(TEST_LINK)

tests_hccl_arguments_LDADD = $(HCCL_TEST_LIBS)
tests_hccl_arguments_LDFLAGS = $(TEST_LINK)

tests_hccl_faults_LDADD = $(HCCL_TEST_LIBS)
tests_hccl_faults_LDFLAGS = $(TEST_LINK)

tests_hccl_creation_LDADD = $(HCCL_TEST_LIBS)
tests_hccl_creation_LDFLAGS = $(TEST_LINK)

tests_hccl_lifecycle_LDADD = $(HCCL_TEST_LIBS)
tests_hccl_lifecycle_LDFLAGS = $(TEST_LINK)

tests_hccl_damaged_LDADD = $(HCCL_TEST_LIBS)
tests_hccl_damaged_LDFLAGS = $(TEST_LINK)

tests_hccl_readonly_LDADD = $(HCCL_TEST_LIBS)
tests_hccl_readonly_LDFLAGS = $(TEST_LINK)

tests_hccl_departures_LDADD = $(HCCL_TEST_LIBS)
tests_hccl_departures_LDFLAGS = $(TEST_LINK)

tests_hccl_process_LDADD = $(HCCL_TEST_LIBS)
tests_hccl_process_LDFLAGS = $(TEST_LINK)

tests_hccl_windows_LDADD = $(HCCL_TEST_LIBS)
tests_hccl_windows_LDFLAGS = $(TEST_LINK)

tests_hccl_settings_LDADD = $(HCCL_TEST_LIBS)
tests_hccl_settings_LDFLAGS = $(TEST_LINK)

TESTS += %D%/interface.test
EXTRA_DIST += %D%/interface.test %D%/abi.h
