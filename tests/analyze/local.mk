ANALYZE_TESTS = %D%/faults %D%/tampering %D%/rules %D%/descriptors %D%/lowering
check_PROGRAMS += $(ANALYZE_TESTS)
TESTS += $(ANALYZE_TESTS) %D%/commands.test
EXTRA_DIST += %D%/commands.test

tests_analyze_faults_SOURCES = %D%/faults.c %D%/verdict.h
tests_analyze_faults_LDADD = $(UNIT_LIBS)

tests_analyze_tampering_SOURCES = %D%/tampering.c
tests_analyze_tampering_LDADD = $(UNIT_LIBS)

tests_analyze_rules_SOURCES = %D%/rules.c %D%/verdict.h
tests_analyze_rules_LDADD = $(UNIT_LIBS)

tests_analyze_descriptors_SOURCES = %D%/descriptors.c
tests_analyze_descriptors_LDADD = $(UNIT_LIBS)

tests_analyze_lowering_SOURCES = %D%/lowering.c
tests_analyze_lowering_LDADD = $(UNIT_LIBS)

check_LTLIBRARIES += %D%/flawed.la
tests_analyze_flawed_la_SOURCES = %D%/flawed.c
tests_analyze_flawed_la_LDFLAGS = $(PLUGIN_LINK) -rpath /nowhere
