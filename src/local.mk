# From the bottom layer to the top one. A folder includes only those listed before it.
# kernel/ and analyze/ list their own files.

lib_libcore_la_SOURCES += \
	%D%/base/array.c %D%/base/array.h \
	%D%/base/cache.c %D%/base/cache.h \
	%D%/base/clock.h \
	%D%/base/daemon.c %D%/base/daemon.h \
	%D%/base/diagnostics.c %D%/base/diagnostics.h \
	%D%/base/error.c %D%/base/error.h \
	%D%/base/field.c %D%/base/field.h \
	%D%/base/file.c %D%/base/file.h \
	%D%/base/hash.h \
	%D%/base/interval.c %D%/base/interval.h \
	%D%/base/lock.c %D%/base/lock.h \
	%D%/base/paths.h \
	%D%/base/log.c %D%/base/log.h \
	%D%/base/module.c %D%/base/module.h \
	%D%/base/number.h \
	%D%/base/pedantic.c %D%/base/pedantic.h \
	%D%/base/pool.c %D%/base/pool.h \
	%D%/base/settings.c %D%/base/settings.h \
	%D%/base/thread.c %D%/base/thread.h \
	%D%/base/wait.c %D%/base/wait.h

lib_libcore_la_SOURCES += \
	%D%/net/address.c %D%/net/address.h \
	%D%/net/conduit.c %D%/net/conduit.h \
	%D%/net/grapevine.c %D%/net/grapevine.h %D%/net/grapevine_state.h %D%/net/post.c \
	%D%/net/descriptors.c %D%/net/descriptors.h \
	%D%/net/handshake.c %D%/net/handshake.h \
	%D%/net/interface.c %D%/net/interface.h \
	%D%/net/whitelist.c %D%/net/whitelist.h \
	%D%/net/wire.c %D%/net/wire.h \
	%D%/net/switchboard.c %D%/net/switchboard.h \
	%D%/net/local.c %D%/net/local.h

lib_libcore_la_SOURCES += \
	%D%/channel/arena.c %D%/channel/arena.h \
	%D%/channel/channel.c %D%/channel/channel.h \
	%D%/channel/extents.c %D%/channel/extents.h \
	%D%/channel/transports.c %D%/channel/transports.h \
	%D%/channel/virtual.c %D%/channel/virtual.h

lib_libcore_la_SOURCES += \
	%D%/remote/fifo.c %D%/remote/fifo.h \
	%D%/remote/hub.c %D%/remote/hub.h %D%/remote/message.h %D%/remote/state.h \
	%D%/remote/pairing.c %D%/remote/peer.c %D%/remote/receive.c %D%/remote/send.c \
	%D%/remote/regions.c %D%/remote/regions.h \
	%D%/remote/remote.c %D%/remote/process.c %D%/remote/request.c %D%/remote/remote.h \
	%D%/remote/service.c %D%/remote/service.h \
	%D%/remote/window.c %D%/remote/window.h

lib_libcore_la_SOURCES += \
	%D%/plan/cache.c %D%/plan/cache.h \
	%D%/plan/compose.c %D%/plan/compose.h \
	%D%/plan/cuts.c %D%/plan/cuts.h \
	%D%/plan/flow.c %D%/plan/flow.h \
	%D%/plan/hierarchy.c %D%/plan/hierarchy.h \
	%D%/plan/lockstep.c %D%/plan/lockstep.h \
	%D%/plan/operator.c %D%/plan/operator.h \
	%D%/plan/plan.c %D%/plan/plan.h \
	%D%/plan/schedule.c %D%/plan/schedule.h \
	%D%/plan/team.c %D%/plan/team.h \
	%D%/plan/topology.c %D%/plan/topology.h \
	%D%/plan/words.c %D%/plan/words.h

lib_libcore_la_SOURCES += \
	%D%/stream/aicpu.c %D%/stream/aicpu.h \
	%D%/stream/attend.c \
	%D%/stream/bundle.c %D%/stream/bundle.h \
	%D%/stream/callback.c %D%/stream/callback.h \
	%D%/stream/capture.c %D%/stream/capture.h \
	%D%/stream/copy.c %D%/stream/copy.h \
	%D%/stream/dag.c %D%/stream/dag.h \
	%D%/stream/device.c %D%/stream/device.h \
	%D%/stream/event.c %D%/stream/event.h \
	%D%/stream/notify.c %D%/stream/notify.h \
	%D%/stream/progress.c %D%/stream/progress.h \
	%D%/stream/recipe.h \
	%D%/stream/replay.c %D%/stream/replay.h \
	%D%/stream/stream.c %D%/stream/stream.h %D%/stream/stream_state.h

lib_libcore_la_SOURCES += \
	%D%/engine/collective.c %D%/engine/collective.h \
	%D%/engine/engine.c %D%/engine/engine.h \
	%D%/engine/executor.h \
	%D%/engine/one_sided.c %D%/engine/one_sided.h \
	%D%/engine/recorder.c %D%/engine/recorder.h \
	%D%/engine/resource.c %D%/engine/resource.h \
	%D%/engine/round.c %D%/engine/round.h \
	%D%/engine/run.c %D%/engine/run.h \
	%D%/engine/signature.c %D%/engine/signature.h \
	%D%/engine/linger.h \
	%D%/engine/sprint.c %D%/engine/sprint.h \
	%D%/engine/trace.c %D%/engine/trace.h \
	%D%/engine/transfer.c %D%/engine/transfer.h

lib_libcore_la_SOURCES += \
	%D%/select/algconfig.c %D%/select/algconfig.h \
	%D%/select/grammar.c %D%/select/grammar.h \
	%D%/select/levels.c %D%/select/levels.h \
	%D%/select/names.c %D%/select/names.h \
	%D%/select/pattern.c %D%/select/pattern.h \
	%D%/select/reading.c %D%/select/reading.h \
	%D%/select/scanner.c %D%/select/scanner.h \
	%D%/select/spelling.c %D%/select/spelling.h \
	%D%/select/composite.c %D%/select/composite.h \
	%D%/select/contest.c %D%/select/contest.h \
	%D%/select/family.c %D%/select/family.h \
	%D%/select/ledger.c %D%/select/ledger.h \
	%D%/select/nominee.c %D%/select/nominee.h \
	%D%/select/offload.c %D%/select/offload.h \
	%D%/select/registry.c %D%/select/registry.h \
	%D%/select/selector.c %D%/select/selector.h \
	%D%/select/tuning.c %D%/select/tuning.h %D%/select/tuning_state.h \
	%D%/select/tuning_advice.c \
	%D%/select/tuning_papers.c %D%/select/tuning_papers.h \
	%D%/select/tuning_plugins.c %D%/select/tuning_plugins.h \
	%D%/select/tuning_site.c %D%/select/tuning_site.h

lib_libcore_la_SOURCES += \
	%D%/comm/bulletin.c \
	%D%/comm/call.c %D%/comm/call.h \
	%D%/comm/card.c %D%/comm/card.h \
	%D%/comm/check.c %D%/comm/check.h \
	%D%/comm/comm.c %D%/comm/comm.h \
	%D%/comm/derive.c %D%/comm/derive.h \
	%D%/comm/doors.c %D%/comm/doors.h \
	%D%/comm/graph.c %D%/comm/graph.h \
	%D%/comm/join.c %D%/comm/join.h \
	%D%/comm/launcher.c %D%/comm/launcher_plugin.h \
	%D%/comm/meeting.c %D%/comm/meeting.h \
	%D%/comm/options.c %D%/comm/options.h \
	%D%/comm/roll.c %D%/comm/roll.h \
	%D%/comm/ring.c \
	%D%/comm/roll_call.c \
	%D%/comm/search.c %D%/comm/search.h \
	%D%/comm/roster.c %D%/comm/roster.h \
	%D%/comm/survivors.c \
	%D%/comm/symmetric.c %D%/comm/symmetric.h \
	%D%/comm/table.c %D%/comm/table.h \
	%D%/comm/table_levels.c \
	%D%/comm/table_schema.c %D%/comm/table_schema.h \
	%D%/comm/table_servers.c \
	%D%/comm/table_venue.c %D%/comm/table_venue.h \
	%D%/comm/tuners.c %D%/comm/tuners.h \
	%D%/comm/venue.c %D%/comm/venue.h \
	%D%/comm/verdict.c \
	%D%/comm/visit.c \
	%D%/comm/watch.c %D%/comm/watch.h %D%/comm/watch_state.h

lib_libcore_la_SOURCES += \
	%D%/api/acl_callback.c \
	%D%/api/acl_capture.c \
	%D%/api/acl_check.c %D%/api/acl_check.h \
	%D%/api/acl_context.c \
	%D%/api/acl_device.c \
	%D%/api/acl_error.c %D%/api/acl_error.h \
	%D%/api/acl_event.c \
	%D%/api/acl_graph.c \
	%D%/api/acl_init.c \
	%D%/api/acl_memory.c \
	%D%/api/acl_notify.c \
	%D%/api/acl_prof.c \
	%D%/api/acl_stream.c \
	%D%/api/acl_virtual.c \
	%D%/api/hccl_capture.c %D%/api/hccl_capture.h \
	%D%/api/hccl_check.c %D%/api/hccl_check.h \
	%D%/api/hccl_collective.c %D%/api/hccl_collective.h \
	%D%/api/hccl_create.c \
	%D%/api/hccl_error.c \
	%D%/api/hccl_graph.c \
	%D%/api/hccl_group.c %D%/api/hccl_group.h \
	%D%/api/hccl_launch.c %D%/api/hccl_launch.h \
	%D%/api/hccl_log.c %D%/api/hccl_log.h \
	%D%/api/hccl_pedantic.c %D%/api/hccl_pedantic.h \
	%D%/api/hccl_query.c \
	%D%/api/hccl_ranges.c \
	%D%/api/hccl_recover.c \
	%D%/api/hccl_state.c %D%/api/hccl_state.h \
	%D%/api/hccl_transfer.c \
	%D%/api/hccl_uneven.c \
	%D%/api/hccl_window.c
