noinst_PROGRAMS += %D%/bandwidth %D%/kernels
bench_bandwidth_LDADD = lib/libcore.la
bench_kernels_LDADD = lib/libcore.la

noinst_PROGRAMS += %D%/choice %D%/memory %D%/prediction %D%/selection %D%/startup %D%/strict
bench_choice_LDADD = $(INSIDER_LIBS)
bench_prediction_LDADD = $(INSIDER_LIBS)
bench_memory_LDADD = $(TOOL_LIBS)
bench_selection_LDADD = $(INSIDER_LIBS)
bench_startup_LDADD = $(TOOL_LIBS)
bench_strict_SOURCES = %D%/strict.c %D%/rivals.c %D%/rivals.h
bench_strict_LDADD = $(TOOL_LIBS)

noinst_PROGRAMS += %D%/threads
bench_threads_LDADD = $(TOOL_LIBS)
bench_threads_LDFLAGS = $(AM_LDFLAGS) -export-dynamic
noinst_PROGRAMS += %D%/engines
bench_engines_SOURCES = %D%/engines.c %D%/rivals.c %D%/rivals.h
bench_engines_LDADD = $(TOOL_LIBS)

noinst_PROGRAMS += %D%/channels
bench_channels_LDADD = $(TOOL_LIBS)

if HAVE_MPI
noinst_PROGRAMS += %D%/compare
bench_compare_SOURCES = %D%/compare.c %D%/lineup.c %D%/lineup.h %D%/race.c %D%/race.h
bench_compare_CFLAGS = $(AM_CFLAGS) $(MPI_CFLAGS) -ftree-vectorize
bench_compare_LDADD = $(TOOL_LIBS) $(MPI_LIBS)
endif
EXTRA_DIST += %D%/compare.sh %D%/gloo.py
EXTRA_DIST += %D%/peers.sh %D%/peers.py %D%/peers_plot.py %D%/peers_results.py %D%/peers_settings.py

noinst_PROGRAMS += %D%/overlap
bench_overlap_LDADD = $(TOOL_LIBS)
EXTRA_DIST += %D%/overlap.sh

check_PROGRAMS += %D%/faults
bench_faults_LDADD = $(FAULT_TEST_LIBS)
bench_faults_LDFLAGS = $(TEST_LINK)
EXTRA_DIST += %D%/choice.sh %D%/faults.sh
EXTRA_DIST += %D%/narrow.sh %D%/predicted.awk %D%/predicted.sh %D%/scale.sh %D%/simulation.sh

if INTERPOSER
noinst_PROGRAMS += %D%/interposer
bench_interposer_CFLAGS = $(AM_CFLAGS) $(INTERPOSED_CFLAGS)
bench_interposer_LDADD = lib/libtutti-mpi.la lib/libtutti.la $(INTERPOSED_LIBS)
endif
EXTRA_DIST += %D%/applications.sh
