# The verbs transport. `make check VM_TESTS=` leaves out the virtual machine, which takes minutes.
VM_TESTS = %D%/soft_roce.test
TESTS += $(VM_TESTS)
EXTRA_DIST += %D%/soft_roce.test %D%/guest.sh %D%/vm.sh

if HAVE_IBVERBS
check_PROGRAMS += %D%/absent %D%/links %D%/wire
TESTS += %D%/absent

tests_verbs_absent_SOURCES = %D%/absent.c %D%/support.h
tests_verbs_absent_LDADD = $(HCCL_TEST_LIBS)
tests_verbs_absent_LDFLAGS = $(TEST_LINK)

tests_verbs_links_SOURCES = %D%/links.c %D%/support.h
tests_verbs_links_LDADD = $(HCCL_TEST_LIBS)
tests_verbs_links_LDFLAGS = $(TEST_LINK)

tests_verbs_wire_SOURCES = %D%/wire.c $(VERBS_SOURCES)
tests_verbs_wire_CFLAGS = $(AM_CFLAGS) $(IBVERBS_CFLAGS)
tests_verbs_wire_LDADD = tests/libtap.la $(IBVERBS_LIBS)
tests_verbs_wire_LDFLAGS = $(TEST_LINK)
endif
