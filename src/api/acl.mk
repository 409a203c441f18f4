# The ACL runtime, and the parts of the lower layers on which it stands.
lib_libcore_la_SOURCES += \
	src/channel/arena.c src/channel/arena.h \
	src/channel/extents.c src/channel/extents.h \
	src/stream/device.c src/stream/device.h
