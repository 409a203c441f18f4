pkglib_LTLIBRARIES += lib/tutti/transport-shm.la
lib_tutti_transport_shm_la_SOURCES = \
	%D%/shm/endpoint.c \
	%D%/shm/fifo.c %D%/shm/fifo.h \
	%D%/shm/mapping.c %D%/shm/mapping.h \
	%D%/shm/mailbox.c %D%/shm/mailbox.h \
	%D%/shm/segment.h \
	src/net/local.c
lib_tutti_transport_shm_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
lib_tutti_transport_shm_la_LDFLAGS = $(PLUGIN_LINK)

pkglib_LTLIBRARIES += lib/tutti/transport-tcp.la
lib_tutti_transport_tcp_la_SOURCES = \
	%D%/tcp/endpoint.c \
	%D%/tcp/link.h \
	%D%/tcp/receive.c \
	%D%/tcp/send.c
lib_tutti_transport_tcp_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
lib_tutti_transport_tcp_la_LDFLAGS = $(PLUGIN_LINK)

TABLE_READER = %D%/tuner/reader.c %D%/tuner/reader.h %D%/tuner/rules.c %D%/tuner/table.c \
	%D%/tuner/topology.c
pkglib_LTLIBRARIES += lib/tutti/tuner-table.la
lib_tutti_tuner_table_la_SOURCES = $(TABLE_READER) src/base/field.c src/plan/operator.c
lib_tutti_tuner_table_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
lib_tutti_tuner_table_la_LDFLAGS = $(PLUGIN_LINK)
lib_tutti_tuner_table_la_LIBADD = $(JANSSON_LIBS)
