# The AICPU and CCU engines, with the harness of ../hccl.
ENGINE_SHELL_TESTS = %D%/commands.test %D%/suite.test
check_PROGRAMS += %D%/running
TESTS += %D%/running $(ENGINE_SHELL_TESTS)
EXTRA_DIST += $(ENGINE_SHELL_TESTS)

tests_engines_running_LDADD = $(FAULT_TEST_LIBS)
tests_engines_running_LDFLAGS = $(TEST_LINK)
