lib_libcore_la_SOURCES += \
	%D%/cost.c %D%/cost.h \
	%D%/effort.c %D%/effort.h \
	%D%/forecast.c %D%/forecast.h \
	%D%/levels.c %D%/levels.h \
	%D%/machine.c %D%/machine.h \
	%D%/profile.c %D%/profile.h \
	%D%/traffic.c %D%/traffic.h
lib_libcore_la_SOURCES += \
	%D%/check.c %D%/check.h \
	%D%/memory.c %D%/memory.h \
	%D%/outcome.c %D%/outcome.h \
	%D%/replay.c %D%/replay.h \
	%D%/stall.c %D%/stall.h \
	%D%/terms.c %D%/terms.h \
	%D%/trial.h
lib_libcore_la_SOURCES += \
	%D%/sim.c %D%/sim.h \
	%D%/sim_actors.c %D%/sim_hosts.c %D%/sim_links.c %D%/sim_state.h \
	%D%/sim_agenda.c %D%/sim_agenda.h \
	%D%/sim_cast.c %D%/sim_cast.h \
	%D%/sim_chores.c %D%/sim_chores.h \
	%D%/sim_fit.c %D%/sim_fit.h \
	%D%/sim_world.c %D%/sim_world.h
