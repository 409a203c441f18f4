# CCU kernels that users write.
check_PROGRAMS += %D%/kernels
TESTS += %D%/kernels %D%/languages.test
EXTRA_DIST += %D%/languages.test %D%/layer.cpp

tests_ccu_kernels_SOURCES = %D%/kernels.c %D%/kernels.h %D%/channels.c %D%/flow.c %D%/host.c \
	%D%/local.c %D%/refusals.c %D%/stuck.c
tests_ccu_kernels_LDADD = $(HCCL_TEST_LIBS)
tests_ccu_kernels_LDFLAGS = $(TEST_LINK)
