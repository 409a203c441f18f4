VERBS_SOURCES = \
	%D%/connect.c \
	%D%/endpoint.c \
	%D%/link.h \
	%D%/pinned.c %D%/pinned.h \
	%D%/port.c %D%/port.h \
	%D%/progress.c \
	%D%/receive.c \
	%D%/send.c

if HAVE_IBVERBS
pkglib_LTLIBRARIES += lib/tutti/transport-verbs.la
lib_tutti_transport_verbs_la_SOURCES = $(VERBS_SOURCES)
lib_tutti_transport_verbs_la_CFLAGS = $(AM_CFLAGS) $(IBVERBS_CFLAGS) -fvisibility=hidden
lib_tutti_transport_verbs_la_LDFLAGS = $(PLUGIN_LINK)
lib_tutti_transport_verbs_la_LIBADD = $(IBVERBS_LIBS)
endif
