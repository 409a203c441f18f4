# What the command shares with the programs in bench/. It uses only the public headers.
noinst_LTLIBRARIES += %D%/libtools.la
src_cli_libtools_la_SOURCES = \
	%D%/args.c %D%/args.h \
	%D%/binding.c %D%/binding.h \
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

bin_PROGRAMS += bin/tutti
bin_tutti_SOURCES = \
	%D%/main.c %D%/cli.h \
	%D%/bench.c \
	%D%/bench_options.c %D%/bench_options.h \
	%D%/bench_report.c %D%/bench_report.h \
	%D%/info.c \
	%D%/check.c \
	%D%/cluster.c %D%/cluster.h \
	%D%/explain.c \
	%D%/hosts.c %D%/hosts.h \
	%D%/listing.c %D%/listing.h \
	%D%/status.c \
	%D%/subject.c %D%/subject.h \
	%D%/survey.c %D%/survey.h \
	%D%/replacement.c %D%/replacement.h \
	%D%/tournament.c %D%/tournament.h \
	%D%/tuning_file.c %D%/tuning_file.h \
	%D%/units.c %D%/units.h \
	%D%/run.c
bin_tutti_CFLAGS = $(AM_CFLAGS) $(JANSSON_CFLAGS)
bin_tutti_LDADD = $(TOOL_LIBS) $(JANSSON_LIBS)
