SIM_TESTS = %D%/traffic %D%/times %D%/groundwork %D%/faulty
check_PROGRAMS += $(SIM_TESTS)
TESTS += $(SIM_TESTS) %D%/command.test
EXTRA_DIST += %D%/command.test

tests_sim_traffic_SOURCES = %D%/traffic.c %D%/rig.h
tests_sim_traffic_LDADD = $(UNIT_LIBS) -lm

tests_sim_times_SOURCES = %D%/times.c %D%/rig.h
tests_sim_times_LDADD = $(UNIT_LIBS) -lm

tests_sim_groundwork_SOURCES = %D%/groundwork.c %D%/rig.h
tests_sim_groundwork_LDADD = $(UNIT_LIBS)

tests_sim_faulty_SOURCES = %D%/faulty.c %D%/rig.h
tests_sim_faulty_LDADD = $(UNIT_LIBS)
