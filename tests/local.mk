TAP_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
LOG_DRIVER = $(TAP_DRIVER)
TEST_LOG_DRIVER = $(TAP_DRIVER)
AM_TESTS_ENVIRONMENT = export top_srcdir='$(abs_top_srcdir)' top_builddir='$(abs_top_builddir)';

check_LTLIBRARIES += %D%/libtap.la
tests_libtap_la_SOURCES = %D%/tap.c %D%/tap.h

# Unit tests reach inside the library; the others use it as a program would.
UNIT_LIBS = %D%/libtap.la lib/libcore.la
USER_LIBS = %D%/libtap.la lib/libtutti.la -lm
TEST_LINK = $(AM_LDFLAGS) $(NO_LTO_FLAGS) -no-install

include $(top_srcdir)/tests/unit/local.mk
include $(top_srcdir)/tests/kernel/local.mk
include $(top_srcdir)/tests/acl/local.mk
include $(top_srcdir)/tests/hccl/local.mk
include $(top_srcdir)/tests/hcomm/local.mk
include $(top_srcdir)/tests/ccu/local.mk
include $(top_srcdir)/tests/clusters/local.mk
include $(top_srcdir)/tests/faults/local.mk
include $(top_srcdir)/tests/engines/local.mk
include $(top_srcdir)/tests/mc2/local.mk
include $(top_srcdir)/tests/cli/local.mk
include $(top_srcdir)/tests/analyze/local.mk
include $(top_srcdir)/tests/teams/local.mk
include $(top_srcdir)/tests/algconfig/local.mk
include $(top_srcdir)/tests/tuning/local.mk
include $(top_srcdir)/tests/sim/local.mk
include $(top_srcdir)/tests/net/local.mk
include $(top_srcdir)/tests/mpi/local.mk
include $(top_srcdir)/tests/python/local.mk
include $(top_srcdir)/tests/table/local.mk
include $(top_srcdir)/tests/fuzz/local.mk
include $(top_srcdir)/tests/verbs/local.mk
include $(top_srcdir)/tests/models/local.mk
include $(top_srcdir)/tests/docs/local.mk
