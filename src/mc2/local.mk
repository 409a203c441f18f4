lib_libcore_la_SOURCES += \
	%D%/ccu_server.c \
	%D%/client.c %D%/client.h \
	%D%/context.c %D%/context.h \
	%D%/forcing.c %D%/forcing.h \
	%D%/message_area.h %D%/message_client.c %D%/message_server.c \
	%D%/order.c %D%/order.h \
	%D%/ring.h %D%/ring_client.c \
	%D%/server.c %D%/server.h \
	%D%/tiling.c %D%/tiling.h \
	%D%/turn.c %D%/turn.h \
	src/api/mc2_client.c \
	src/api/mc2_context.c
