# From the bottom layer to the top one. A folder includes only those listed before it.
# kernel/ and analyze/ list their own files.

lib_libcore_la_SOURCES += \
	%D%/base/array.c %D%/base/array.h \
	%D%/base/clock.h \
	%D%/base/error.c %D%/base/error.h \
	%D%/base/hash.h \
	%D%/base/log.c %D%/base/log.h \
	%D%/base/module.c %D%/base/module.h \
	%D%/base/pool.c %D%/base/pool.h \
	%D%/base/settings.c %D%/base/settings.h \
	%D%/base/thread.c %D%/base/thread.h \
	%D%/base/wait.c %D%/base/wait.h

lib_libcore_la_SOURCES += \
	%D%/channel/arena.c %D%/channel/arena.h \
	%D%/channel/extents.c %D%/channel/extents.h

lib_libcore_la_SOURCES += \
	%D%/plan/flow.c %D%/plan/flow.h \
	%D%/plan/operator.c %D%/plan/operator.h \
	%D%/plan/plan.c %D%/plan/plan.h \
	%D%/plan/schedule.c %D%/plan/schedule.h

lib_libcore_la_SOURCES += \
	%D%/stream/copy.c %D%/stream/copy.h \
	%D%/stream/device.c %D%/stream/device.h \
	%D%/stream/event.c %D%/stream/event.h \
	%D%/stream/progress.c %D%/stream/progress.h \
	%D%/stream/stream.c %D%/stream/stream.h

lib_libcore_la_SOURCES += \
	%D%/engine/executor.h

lib_libcore_la_SOURCES += \
	%D%/select/family.c %D%/select/family.h \
	%D%/select/registry.c %D%/select/registry.h

lib_libcore_la_SOURCES += \
	%D%/api/acl_check.c %D%/api/acl_check.h \
	%D%/api/acl_device.c \
	%D%/api/acl_error.c %D%/api/acl_error.h \
	%D%/api/acl_event.c \
	%D%/api/acl_init.c \
	%D%/api/acl_memory.c \
	%D%/api/acl_stream.c
