CLI_TESTS = %D%/run.test %D%/info.test %D%/bench.test %D%/measure.test %D%/install.test \
    %D%/troubleshooting.test %D%/cann.test %D%/dist.test %D%/help.test
TESTS += $(CLI_TESTS)
EXTRA_DIST += $(CLI_TESTS) tests/tap.sh bootstrap

check_LTLIBRARIES += %D%/misdeliver.la
tests_cli_misdeliver_la_SOURCES = %D%/misdeliver.c
tests_cli_misdeliver_la_LDFLAGS = $(PLUGIN_LINK) -rpath /nowhere

# The same tests, on what `make install` has put in place.
installcheck-local:
	$(AM_TESTS_ENVIRONMENT) export TUTTI_TEST_INSTALLED='$(bindir)/tutti' libdir='$(libdir)' \
	    PATH='$(bindir)':"$$PATH" PKG_CONFIG_PATH='$(pkgconfigdir)':"$$PKG_CONFIG_PATH"; \
	"$$top_srcdir/%D%/install.test" && "$$top_srcdir/%D%/cann.test"
