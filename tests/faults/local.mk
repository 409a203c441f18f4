# Deaths, mismatches, absences and recovery, with the harness of ../hccl.
check_LTLIBRARIES += %D%/libsupport.la
tests_faults_libsupport_la_SOURCES = %D%/support.c %D%/support.h
FAULT_TEST_LIBS = %D%/libsupport.la $(HCCL_TEST_LIBS)

FAULT_TESTS = %D%/deaths %D%/mismatches %D%/absences %D%/recovery %D%/resources
FAULT_SHELL_TESTS = %D%/chaos.test %D%/containers.test \
	%D%/networks.test %D%/silence.test %D%/status.test %D%/trace.test
check_PROGRAMS += $(FAULT_TESTS) %D%/chaos %D%/silence %D%/subject
TESTS += $(FAULT_TESTS) $(FAULT_SHELL_TESTS)
EXTRA_DIST += $(FAULT_SHELL_TESTS)

tests_faults_deaths_LDADD = $(FAULT_TEST_LIBS)
tests_faults_deaths_LDFLAGS = $(TEST_LINK)

tests_faults_mismatches_LDADD = $(FAULT_TEST_LIBS)
tests_faults_mismatches_LDFLAGS = $(TEST_LINK)

tests_faults_absences_LDADD = $(FAULT_TEST_LIBS)
tests_faults_absences_LDFLAGS = $(TEST_LINK)

tests_faults_recovery_LDADD = $(FAULT_TEST_LIBS)
tests_faults_recovery_LDFLAGS = $(TEST_LINK)

tests_faults_subject_LDADD = lib/libtutti.la
tests_faults_subject_LDFLAGS = $(TEST_LINK)

tests_faults_silence_LDADD = $(FAULT_TEST_LIBS)
tests_faults_silence_LDFLAGS = $(TEST_LINK)

tests_faults_resources_LDADD = $(FAULT_TEST_LIBS)
tests_faults_resources_LDFLAGS = $(TEST_LINK)

tests_faults_chaos_LDADD = $(FAULT_TEST_LIBS)
tests_faults_chaos_LDFLAGS = $(TEST_LINK)
