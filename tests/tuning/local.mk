TUNING_TESTS = %D%/properties %D%/replacing
TUNING_JOBS = %D%/tables.test %D%/plugins.test %D%/tune.test
check_PROGRAMS += $(TUNING_TESTS) %D%/chooser
TESTS += $(TUNING_TESTS) $(TUNING_JOBS)
EXTRA_DIST += $(TUNING_JOBS) %D%/jobs.sh %D%/stranger.c %D%/version1.json

tests_tuning_properties_SOURCES = %D%/properties.c %D%/in_memory.h $(TABLE_READER) \
	src/cli/args.c src/cli/replacement.c src/cli/tuning_file.c
tests_tuning_properties_LDADD = $(UNIT_LIBS)
tests_tuning_properties_LDFLAGS = $(TEST_LINK)

tests_tuning_replacing_SOURCES = %D%/replacing.c src/cli/replacement.c
tests_tuning_replacing_LDADD = tests/libtap.la
tests_tuning_replacing_LDFLAGS = $(TEST_LINK)

tests_tuning_chooser_LDADD = lib/libtutti.la
tests_tuning_chooser_LDFLAGS = $(TEST_LINK)
