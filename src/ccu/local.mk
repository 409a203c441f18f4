# Programs, and the machine that runs them.
lib_libcore_la_SOURCES += \
	%D%/builder.c %D%/builder.h \
	%D%/listing.c %D%/listing.h \
	%D%/machine.c %D%/machine.h %D%/machine_state.h \
	%D%/moves.c \
	%D%/peers.c %D%/peers.h \
	%D%/program.c %D%/program.h \
	%D%/registers.c \
	%D%/signals.c \
	%D%/widen.c %D%/widen.h

# Users' kernels: recording, registering and launching them.
lib_libcore_la_SOURCES += \
	%D%/cells.c %D%/cells.h \
	%D%/descriptor.c %D%/descriptor.h \
	%D%/guard.c %D%/guard.h \
	%D%/handles.c %D%/handles.h \
	%D%/instance.c %D%/rounds.c %D%/instance.h %D%/instance_state.h \
	%D%/kernel.c %D%/launch.c %D%/kernel.h \
	%D%/recorder.c %D%/nesting.c %D%/operands.c %D%/recorder.h \
	src/api/ccu_check.h \
	src/api/ccu_flow.c \
	src/api/ccu_kernels.c \
	src/api/ccu_loops.c \
	src/api/ccu_registers.c \
	src/api/ccu_resources.c \
	src/api/ccu_transfers.c \
	src/api/hccl_ccu.c

hcclinclude_HEADERS += include/hccl/hccl_ccu_res.h
ccuincludedir = $(hcommincludedir)/ccu
ccuinclude_HEADERS = \
	include/hcomm/ccu/ccu_control_flow_macro.h \
	include/hcomm/ccu/ccu_launch.h \
	include/hcomm/ccu/ccu_primitives_impl.h \
	include/hcomm/ccu/ccu_res.h \
	include/hcomm/ccu/ccu_res_defs.h \
	include/hcomm/ccu/ccu_types.h \
	include/hcomm/ccu/ccu_address.hpp \
	include/hcomm/ccu/ccu_array.hpp \
	include/hcomm/ccu/ccu_buffer.hpp \
	include/hcomm/ccu/ccu_event.hpp \
	include/hcomm/ccu/ccu_func.hpp \
	include/hcomm/ccu/ccu_local_addr.hpp \
	include/hcomm/ccu/ccu_loop.hpp \
	include/hcomm/ccu/ccu_primitives.hpp \
	include/hcomm/ccu/ccu_remote_addr.hpp \
	include/hcomm/ccu/ccu_utils.hpp \
	include/hcomm/ccu/ccu_variable.hpp

# The compiler from plans, and what runs its programs as collective calls.
lib_libcore_la_SOURCES += \
	%D%/compile.c %D%/compile.h %D%/compile_state.h \
	%D%/compile_address.c \
	%D%/compile_task.c \
	%D%/courier.c %D%/courier.h \
	%D%/driver.c %D%/driver.h \
	%D%/exchange.c \
	%D%/weave.c %D%/weave.h
