# Addresses, the handshake, meetings and launchers. Whatever uses TCP does so in its own namespace.
NET_TESTS = %D%/handshake %D%/settings %D%/meeting %D%/switchboard %D%/wakeups %D%/last_words
NET_SHELL_TESTS = %D%/launchers.test %D%/hosts.test
check_PROGRAMS += $(NET_TESTS) %D%/rank
TESTS += $(NET_TESTS) $(NET_SHELL_TESTS)
EXTRA_DIST += $(NET_SHELL_TESTS) %D%/private.h %D%/private.sh

tests_net_handshake_LDADD = $(UNIT_LIBS)
tests_net_handshake_LDFLAGS = $(TEST_LINK)

tests_net_last_words_LDADD = $(UNIT_LIBS)
tests_net_last_words_LDFLAGS = $(TEST_LINK)

tests_net_settings_LDADD = $(UNIT_LIBS)
tests_net_settings_LDFLAGS = $(TEST_LINK)

tests_net_switchboard_SOURCES = %D%/switchboard.c %D%/strangers.c %D%/strangers.h
tests_net_switchboard_LDADD = $(UNIT_LIBS)
tests_net_switchboard_LDFLAGS = $(TEST_LINK)

tests_net_meeting_SOURCES = %D%/meeting.c %D%/strangers.c %D%/strangers.h
tests_net_meeting_LDADD = $(UNIT_LIBS)
tests_net_meeting_LDFLAGS = $(TEST_LINK)

tests_net_wakeups_SOURCES = %D%/wakeups.c $(lib_tutti_transport_tcp_la_SOURCES)
tests_net_wakeups_LDADD = $(UNIT_LIBS)
tests_net_wakeups_LDFLAGS = $(TEST_LINK)

tests_net_rank_LDADD = lib/libtutti.la
tests_net_rank_LDFLAGS = $(TEST_LINK)

if HAVE_MPI
check_PROGRAMS += %D%/rank-mpi
tests_net_rank_mpi_SOURCES = %D%/rank.c
tests_net_rank_mpi_CPPFLAGS = $(AM_CPPFLAGS) -DWITH_MPI $(MPI_CFLAGS)
tests_net_rank_mpi_LDADD = lib/libtutti.la $(MPI_LIBS)
tests_net_rank_mpi_LDFLAGS = $(TEST_LINK)
endif
