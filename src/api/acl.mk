# The ACL runtime, and the parts of the lower layers on which it stands.
lib_libcore_la_SOURCES += \
	src/channel/arena.c src/channel/arena.h \
	src/channel/extents.c src/channel/extents.h \
	src/stream/copy.c src/stream/copy.h \
	src/stream/device.c src/stream/device.h \
	src/stream/event.c src/stream/event.h \
	%D%/acl_check.c %D%/acl_check.h \
	%D%/acl_device.c \
	%D%/acl_error.c %D%/acl_error.h \
	%D%/acl_event.c \
	%D%/acl_init.c \
	%D%/acl_memory.c \
	%D%/acl_stream.c
