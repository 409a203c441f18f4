# A target is NAME.c, with inputs in NAME_corpus/ and maybe a dictionary, NAME.dict.
# Its main comes from this archive, unless run.sh has set FUZZ_ENGINE to libFuzzer.
check_LTLIBRARIES += %D%/libreplay.la
tests_fuzz_libreplay_la_SOURCES = %D%/replay.c %D%/target.h
FUZZ_ENGINE =
FUZZ_LIBS = $(FUZZ_ENGINE) %D%/libreplay.la $(UNIT_LIBS)

FUZZ_TARGETS = %D%/algconfig %D%/table %D%/handshake %D%/meeting %D%/frames %D%/tuning
check_PROGRAMS += $(FUZZ_TARGETS)
TESTS += $(FUZZ_TARGETS)
EXTRA_DIST += %D%/run.sh

tests_fuzz_algconfig_LDADD = $(FUZZ_LIBS)
tests_fuzz_algconfig_LDFLAGS = $(TEST_LINK)
EXTRA_tests_fuzz_algconfig_DEPENDENCIES = $(pkglib_LTLIBRARIES)
EXTRA_DIST += %D%/algconfig_corpus %D%/algconfig.dict

tests_fuzz_table_LDADD = $(FUZZ_LIBS)
tests_fuzz_table_LDFLAGS = $(TEST_LINK)
EXTRA_DIST += %D%/table_corpus %D%/table.dict

tests_fuzz_handshake_LDADD = $(FUZZ_LIBS)
tests_fuzz_handshake_LDFLAGS = $(TEST_LINK)
EXTRA_DIST += %D%/handshake_corpus

tests_fuzz_meeting_LDADD = $(FUZZ_LIBS)
tests_fuzz_meeting_LDFLAGS = $(TEST_LINK)
EXTRA_DIST += %D%/meeting_corpus

tests_fuzz_frames_SOURCES = %D%/frames.c $(lib_tutti_transport_tcp_la_SOURCES)
tests_fuzz_frames_LDADD = $(FUZZ_LIBS)
tests_fuzz_frames_LDFLAGS = $(TEST_LINK)
EXTRA_DIST += %D%/frames_corpus

tests_fuzz_tuning_SOURCES = %D%/tuning.c $(TABLE_READER)
tests_fuzz_tuning_LDADD = $(FUZZ_LIBS)
tests_fuzz_tuning_LDFLAGS = $(TEST_LINK)
EXTRA_DIST += %D%/tuning_corpus %D%/tuning.dict
