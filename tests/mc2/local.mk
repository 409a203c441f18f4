check_PROGRAMS += %D%/mc2
tests_mc2_mc2_SOURCES = %D%/contexts.c %D%/faults.c %D%/support.c %D%/support.h %D%/turns.c
tests_mc2_mc2_LDADD = $(HCCL_TEST_LIBS)
tests_mc2_mc2_LDFLAGS = $(TEST_LINK)

TESTS += %D%/mc2 %D%/programs.test
EXTRA_DIST += %D%/programs.test
