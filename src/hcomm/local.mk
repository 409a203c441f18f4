lib_libcore_la_SOURCES += \
	%D%/contexts.c %D%/contexts.h \
	%D%/entity.c %D%/entity.h \
	%D%/entry.h \
	%D%/hthread.c %D%/doorbell.c %D%/hthread.h %D%/hthread_state.h \
	%D%/launch.c %D%/launch.h \
	%D%/local.c %D%/local.h \
	%D%/submit.c %D%/submit.h \
	%D%/task_cache.c %D%/task_cache.h \
	%D%/threads.c %D%/threads.h

lib_libcore_la_SOURCES += \
	src/api/hccl_context.c \
	src/api/hccl_kernel.c \
	src/api/hcomm_local.c \
	src/api/hcomm_tenancy.c \
	src/api/hcomm_thread.c
