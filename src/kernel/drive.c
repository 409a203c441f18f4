#include "kernel/drive.h"

#include "kernel/float_mode.h"

#include <stdatomic.h>

enum {
    WORTH_ALIGNING_BYTES = 2048, /* below this, two edges cost more than stores that split lines */
};

static const tutti_sink *first_bypassing(const tutti_sink *sinks, size_t sink_count)
{
    for (size_t i = 0; i < sink_count; i++)
        if (sinks[i].bypass_cache)
            return &sinks[i];
    return NULL;
}

/* How many of the sink's `count` elements lie before its first whole cache line. */
static size_t before_line(const tutti_sink *sink, size_t count, const tutti_loops *loops)
{
    const bool wide = loops->wide_bytes != loops->bytes && sink->wide;
    const size_t gap = -(uintptr_t)sink->data % TUTTI_LINE_BYTES;
    const size_t elements = gap >> __builtin_ctz(wide ? loops->wide_bytes : loops->bytes);
    return elements < count ? elements : count;
}

static void fence_streams(void)
{
#ifdef __x86_64__
    _mm_sfence();
#else
    atomic_thread_fence(memory_order_release);
#endif
}

static void run(const tutti_sink *sinks, size_t sink_count, const tutti_source *sources,
                size_t source_count, size_t count, const tutti_loops *loops)
{
    const tutti_sink *bypassing = first_bypassing(sinks, sink_count);
    size_t begin = 0;
    if (bypassing || count * loops->bytes >= WORTH_ALIGNING_BYTES)
        begin = before_line(bypassing ? bypassing : sinks, count, loops);
    const size_t end = count - ((count - begin) & (loops->block - 1));

    if (begin > 0)
        loops->edge(sinks, sink_count, sources, source_count, 0, begin);
    loops->body(sinks, sink_count, sources, source_count, begin, end);
    if (end < count)
        loops->edge(sinks, sink_count, sources, source_count, end, count);
    if (bypassing)
        fence_streams();
}

void tutti_drive(const tutti_sink *sinks, size_t sink_count, const tutti_source *sources,
                 size_t source_count, size_t count, const tutti_loops *loops)
{
    if (tutti_float_mode_is_default()) {
        run(sinks, sink_count, sources, source_count, count, loops);
        return;
    }
    const tutti_float_mode callers = tutti_float_mode_get();
    tutti_float_mode_set(TUTTI_FLOAT_MODE_DEFAULT);
    run(sinks, sink_count, sources, source_count, count, loops);
    tutti_float_mode_set(callers);
}
