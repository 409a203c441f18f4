CLI_TESTS = %D%/run.test %D%/bench.test %D%/measure.test %D%/install.test
TESTS += $(CLI_TESTS)
EXTRA_DIST += $(CLI_TESTS) tests/tap.sh bootstrap

check_PROGRAMS += %D%/faulty-tutti
tests_cli_faulty_tutti_SOURCES = $(bin_tutti_SOURCES) %D%/faulty_gather.c
tests_cli_faulty_tutti_CFLAGS = $(bin_tutti_CFLAGS)
tests_cli_faulty_tutti_LDADD = $(bin_tutti_LDADD) -ldl
tests_cli_faulty_tutti_LDFLAGS = $(TEST_LINK)
