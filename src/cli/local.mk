# What the command shares with the programs in bench/. Besides the public headers, it uses
# only base/log.h.
noinst_LTLIBRARIES += %D%/libtools.la
src_cli_libtools_la_SOURCES = \
	%D%/args.c %D%/args.h \
	%D%/binding.c %D%/binding.h \
	%D%/failure.c %D%/failure.h \
	%D%/keeper.c %D%/keeper.h \
	%D%/launch.c %D%/launch.h \
	%D%/layout.c %D%/layout.h \
	%D%/member.c %D%/member.h \
	%D%/operators.c %D%/operators.h \
	%D%/spawn.c %D%/spawn.h \
	%D%/stopwatch.c %D%/stopwatch.h \
	%D%/types.c %D%/types.h \
	%D%/workload.c %D%/workload.h
src_cli_libtools_la_CFLAGS = $(AM_CFLAGS) $(HWLOC_CFLAGS) -ftree-vectorize
src_cli_libtools_la_LIBADD = $(HWLOC_LIBS) -lm
TOOL_LIBS = %D%/libtools.la lib/libtutti.la

# The same for what looks inside the library.
noinst_LTLIBRARIES += %D%/libinsider.la
src_cli_libinsider_la_SOURCES = \
	%D%/cluster.c %D%/cluster.h \
	%D%/hosts.c %D%/hosts.h \
	%D%/study.c %D%/study.h \
	%D%/subject.c %D%/subject.h \
	%D%/tournament.c %D%/tournament.h \
	%D%/tune_links.c %D%/tune_links.h \
	%D%/units.c %D%/units.h
INSIDER_LIBS = %D%/libinsider.la $(TOOL_LIBS)

bin_PROGRAMS += bin/tutti
bin_tutti_SOURCES = \
	%D%/main.c %D%/cli.h \
	%D%/bench.c \
	%D%/bench_options.c %D%/bench_options.h \
	%D%/bench_report.c %D%/bench_report.h \
	%D%/info.c \
	%D%/check.c \
	%D%/explain.c \
	%D%/listing.c %D%/listing.h \
	%D%/progress.c %D%/progress.h \
	%D%/ranking.c %D%/ranking.h \
	%D%/walk.c %D%/walk.h \
	%D%/sim.c \
	%D%/sim_options.c %D%/sim_options.h \
	%D%/sim_report.c %D%/sim_report.h \
	%D%/sim_trace.c %D%/sim_trace.h \
	%D%/status.c \
	%D%/survey.c %D%/survey.h \
	%D%/replacement.c %D%/replacement.h \
	%D%/tune.c \
	%D%/tune_rules.c %D%/tune_rules.h \
	%D%/tuning_file.c %D%/tuning_file.h \
	%D%/run.c
bin_tutti_CFLAGS = $(AM_CFLAGS) $(JANSSON_CFLAGS)
bin_tutti_LDADD = $(INSIDER_LIBS) $(JANSSON_LIBS)
