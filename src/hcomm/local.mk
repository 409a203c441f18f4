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

# Channels
lib_libcore_la_SOURCES += \
	%D%/buffer.c %D%/buffer.h \
	%D%/channels.c %D%/channels.h \
	%D%/hchannel.c %D%/letters.c %D%/hchannel.h %D%/channel.h \
	%D%/memory.c %D%/memory.h \
	%D%/moves.c %D%/moves.h \
	src/comm/connection.c src/comm/connection.h \
	src/comm/hendpoint.c src/comm/hendpoint.h \
	src/api/channel_check.c src/api/channel_config.c src/api/channel_check.h \
	src/api/hccl_channel.c \
	src/api/hcomm_channel.c \
	src/api/hcomm_endpoint.c \
	src/api/hcomm_transfer.c

lib_libcore_la_SOURCES += \
	src/api/asccomm.c \
	src/api/hccl_context.c \
	src/api/hccl_kernel.c \
	src/api/hcomm_local.c \
	src/api/hcomm_tenancy.c \
	src/api/hcomm_tenancy.h \
	src/api/hcomm_thread.c
