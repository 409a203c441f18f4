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
	%D%/sizes.c %D%/sizes.h \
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

# The manual page is made from the output of --help, which a cross build cannot get.
EXTRA_DIST += %D%/manual.awk %D%/tutti.1.in
if NATIVE
nodist_man1_MANS = tutti.1
endif
CLEANFILES += tutti.1
tutti.1: %D%/tutti.1.in %D%/manual.awk bin/tutti$(EXEEXT)
	$(AM_V_GEN)$(AWK) -v tutti=bin/tutti -v version=$(PACKAGE_VERSION) \
	    -f $(srcdir)/%D%/manual.awk $(srcdir)/%D%/tutti.1.in >$@.new && mv $@.new $@

# The folder of `tutti info --cann-home`, once for the build tree and once for the installation.
EXTRA_DIST += %D%/cann_home.sh
CANN_HOME = top_srcdir='$(abs_top_srcdir)' NM='$(NM)' $(SHELL) $(srcdir)/%D%/cann_home.sh
CANN_LINK = $(CC) $(CFLAGS) $(LDFLAGS)
SONAME = $$(. ./lib/libtutti.la && echo "$$dlname")

all-local: cann/lib64/libhccl.so
cann/lib64/libhccl.so: %D%/cann_home.sh lib/libtutti.la $(HEADERS)
	$(AM_V_GEN)$(CANN_HOME) '$(abs_builddir)/cann' '$(abs_top_srcdir)/include' \
	    "$(abs_builddir)/lib/.libs/$(SONAME)" $(CANN_LINK)
	$(AM_V_at)$(MKDIR_P) lib/tutti/.libs && $(LN_S) -fn ../../../cann lib/tutti/.libs/cann

install-data-local: install-cann-home
uninstall-local: uninstall-cann-home
clean-local: clean-cann-home
.PHONY: install-cann-home uninstall-cann-home clean-cann-home

install-cann-home: lib/libtutti.la
	$(CANN_HOME) '$(DESTDIR)$(pkglibdir)/cann' '$(pkgincludedir)' "$(libdir)/$(SONAME)" $(CANN_LINK)
uninstall-cann-home:
	rm -rf '$(DESTDIR)$(pkglibdir)/cann'
clean-cann-home:
	rm -rf cann
