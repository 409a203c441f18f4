check_PROGRAMS += %D%/excerpts
TESTS += %D%/pages.test
EXTRA_DIST += %D%/pages.test %D%/blocks.awk %D%/ccu.cpp

tests_docs_excerpts_LDADD = lib/libtutti.la
# It launches a function of its own as an AICPU kernel.
tests_docs_excerpts_LDFLAGS = $(TEST_LINK) -export-dynamic
