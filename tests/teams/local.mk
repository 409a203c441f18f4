TEAMS_TESTS = %D%/composing %D%/choosing %D%/forecasting %D%/running
check_PROGRAMS += $(TEAMS_TESTS)
TESTS += $(TEAMS_TESTS) %D%/commands.test %D%/ranking.test
EXTRA_DIST += %D%/commands.test %D%/ranking.test

tests_teams_composing_SOURCES = %D%/composing.c %D%/setting.h
tests_teams_composing_LDADD = $(UNIT_LIBS)

tests_teams_choosing_SOURCES = %D%/choosing.c %D%/setting.h
tests_teams_choosing_LDADD = $(UNIT_LIBS)

tests_teams_forecasting_SOURCES = %D%/forecasting.c %D%/setting.h
tests_teams_forecasting_LDADD = $(UNIT_LIBS) -lm

tests_teams_running_LDADD = $(HCCL_TEST_LIBS)
tests_teams_running_LDFLAGS = $(TEST_LINK)
