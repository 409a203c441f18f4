# From the bottom layer to the top one. A folder includes only those listed before it.
lib_libcore_la_SOURCES += \
	%D%/base/array.c %D%/base/array.h \
	%D%/base/clock.h \
	%D%/base/error.c %D%/base/error.h \
	%D%/base/log.c %D%/base/log.h \
	%D%/base/pool.c %D%/base/pool.h \
	%D%/base/settings.c %D%/base/settings.h \
	%D%/base/thread.c %D%/base/thread.h \
	%D%/base/wait.c %D%/base/wait.h

lib_libcore_la_SOURCES += \
	%D%/stream/progress.c %D%/stream/progress.h \
	%D%/stream/stream.c %D%/stream/stream.h
