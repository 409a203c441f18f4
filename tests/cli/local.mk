CLI_TESTS = %D%/run.test %D%/info.test %D%/bench.test %D%/measure.test %D%/install.test \
    %D%/troubleshooting.test
TESTS += $(CLI_TESTS)
EXTRA_DIST += $(CLI_TESTS) tests/tap.sh bootstrap

check_LTLIBRARIES += %D%/misdeliver.la
tests_cli_misdeliver_la_SOURCES = %D%/misdeliver.c
tests_cli_misdeliver_la_LDFLAGS = $(PLUGIN_LINK) -rpath /nowhere
