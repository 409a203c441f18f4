/* loop.h - the loop of every kernel: load each source, reduce in registers, store each sink.
 *
 * The recipe is a constant wherever this is inlined, so only the branches for one type remain.
 */
#ifndef TUTTI_KERNEL_LOOP_H
#define TUTTI_KERNEL_LOOP_H

#include "kernel/combine.h"
#include "kernel/drive.h"
#include "kernel/format.h"

typedef enum encoding { AS_INTEGER, AS_FP32, AS_FP64, AS_BF16, AS_FP16, AS_E4M3, AS_E5M2 } encoding;

typedef struct recipe {
    encoding encoding;
    size_t bytes;  /* of an element */
    size_t growth; /* how many times wider a partial result is */
    combiner *combine;
    bool edge; /* go one vector of elements at a time, or less; else a block at a time */
} recipe;

enum {
    BLOCK_VECTORS = 4,
    PREFETCH_AHEAD_BYTES = 1024,
    WORTH_PREFETCHING_BYTES = 16 << 10, /* less may well be in the first-level cache already */
};

/* Partial results, or the fewer vectors that hold them narrow. An edge uses only the first. */
typedef struct block {
    vector at[BLOCK_VECTORS];
} block;

INLINE size_t narrow_vectors(recipe how)
{
    return how.edge ? 1 : BLOCK_VECTORS / how.growth;
}

INLINE size_t wide_vectors(recipe how)
{
    return how.edge ? how.growth : BLOCK_VECTORS;
}

INLINE size_t at_most(size_t limit, size_t value)
{
    return value < limit ? value : limit;
}

INLINE block load(recipe how, const char *from, size_t vectors, size_t bytes)
{
    block x = {0};
    UNROLLED
    for (size_t i = 0; i < vectors; i++) {
        const size_t offset = i * VECTOR_BYTES;
        if (!how.edge)
            x.at[i] = *(const unaligned_vector *)(from + offset);
        else if (i == 0 || offset < bytes)
            x.at[i] = load_part(from + offset, at_most(VECTOR_BYTES, bytes - offset));
    }
    return x;
}

INLINE void store(recipe how, char *to, block x, size_t vectors, size_t bytes, bool bypass_cache)
{
    if (!how.edge && bypass_cache && (uintptr_t)to % VECTOR_BYTES == 0) {
        UNROLLED
        for (size_t i = 0; i < vectors; i++)
            stream(to + i * VECTOR_BYTES, x.at[i]);
        return;
    }
    UNROLLED
    for (size_t i = 0; i < vectors; i++) {
        const size_t offset = i * VECTOR_BYTES;
        if (!how.edge)
            *(unaligned_vector *)(to + offset) = x.at[i];
        else if (i == 0 || offset < bytes)
            store_part(to + offset, x.at[i], at_most(VECTOR_BYTES, bytes - offset));
    }
}

INLINE block join(pair a, pair b)
{
    return (block){{a.first, a.second, b.first, b.second}};
}

INLINE block interleave(pair even, pair odd)
{
    return (block){{even.first, odd.first, even.second, odd.second}};
}

/* Among how many vectors widening deals out consecutive elements. */
INLINE size_t hands(recipe how)
{
    if (how.encoding == AS_BF16 || how.growth == 1)
        return how.growth;
    return FP16_HANDS * how.growth / 2;
}

/* Puts consecutive wide elements where widening would have put them. */
INLINE block deal(recipe how, block x)
{
    if (hands(how) > 1)
        x = join(unzip(x.at[0], x.at[1]), unzip(x.at[2], x.at[3]));
    if (hands(how) > 2)
        x = interleave(unzip(x.at[0], x.at[2]), unzip(x.at[1], x.at[3]));
    return x;
}

INLINE block gather(recipe how, block x)
{
    if (hands(how) > 2)
        x = interleave(zip(x.at[0], x.at[2]), zip(x.at[1], x.at[3]));
    if (hands(how) > 1)
        x = join(zip(x.at[0], x.at[1]), zip(x.at[2], x.at[3]));
    return x;
}

INLINE block widen(recipe how, block x)
{
    const vector v = x.at[0];
    switch (how.encoding) {
    case AS_BF16:
        return join(widen_bf16(v), widen_bf16(x.at[1]));
    case AS_FP16:
        return join(widen_fp16(v), widen_fp16(x.at[1]));
    case AS_E4M3:
        return interleave(widen_e4m3((u16s)v << 8), widen_e4m3((u16s)v & 0xff00));
    case AS_E5M2:
        return interleave(widen_e5m2((u16s)v << 8), widen_e5m2((u16s)v & 0xff00));
    default:
        return x;
    }
}

INLINE block narrow(recipe how, block x)
{
    const vector a = x.at[0], b = x.at[1], c = x.at[2], d = x.at[3];
    switch (how.encoding) {
    case AS_BF16:
        return (block){{narrow_bf16(a, b), narrow_bf16(c, d)}};
    case AS_FP16:
        return (block){{narrow_fp16(a, b), narrow_fp16(c, d)}};
    case AS_E4M3:
        return (block){{(vector)(narrow_e4m3(a, c) >> 8 | narrow_e4m3(b, d))}};
    case AS_E5M2:
        return (block){{(vector)(narrow_e5m2(a, c) >> 8 | narrow_e5m2(b, d))}};
    default:
        return x;
    }
}

/* Which NaN an instruction yields depends on the CPU and on the order of its operands. */
INLINE block canonical(recipe how, block x)
{
    if (how.encoding == AS_INTEGER)
        return x;
    if (how.encoding != AS_FP64) {
        const bool found =
            has_nan(x.at[0], x.at[1]) || (wide_vectors(how) > 2 && has_nan(x.at[2], x.at[3]));
        if (__builtin_expect(!found, true))
            return x;
    }
    UNROLLED
    for (size_t i = 0; i < wide_vectors(how); i++)
        x.at[i] = how.encoding == AS_FP64 ? canonical_fp64(x.at[i]) : canonical_fp32(x.at[i]);
    return x;
}

/* `offset` and `bytes` are those of narrow elements, here and below. */
INLINE block read_source(recipe how, const tutti_source *source, size_t offset, size_t bytes)
{
    const char *data = source->data;
    if (how.growth > 1 && source->wide)
        return deal(how,
                    load(how, data + offset * how.growth, wide_vectors(how), bytes * how.growth));
    return widen(how, load(how, data + offset, narrow_vectors(how), bytes));
}

INLINE block reduce(recipe how, const tutti_source *sources, size_t source_count, size_t offset,
                    size_t bytes)
{
    block result = read_source(how, sources, offset, bytes);
    for (size_t s = 1; s < source_count; s++) {
        const block next = read_source(how, &sources[s], offset, bytes);
        UNROLLED
        for (size_t i = 0; i < wide_vectors(how); i++)
            result.at[i] = how.combine(result.at[i], next.at[i]);
    }
    return canonical(how, result);
}

INLINE void write_sinks(recipe how, const tutti_sink *sinks, size_t sink_count, block result,
                        size_t offset, size_t bytes)
{
    const block narrowed = narrow(how, result);
    const tutti_sink *sink = sinks;
    do {
        char *data = sink->data;
        if (how.growth > 1 && sink->wide)
            store(how, data + offset * how.growth, gather(how, result), wide_vectors(how),
                  bytes * how.growth, sink->bypass_cache);
        else
            store(how, data + offset, narrowed, narrow_vectors(how), bytes, sink->bypass_cache);
    } while (++sink != sinks + sink_count);
}

/* A second loop serves what dominates real jobs: the copy, and the fold of a rank with one peer. */
INLINE size_t usual_sources(recipe how)
{
    return how.combine == keep_first ? 1 : 2;
}

/* One or two sinks, and nothing wide. */
INLINE bool is_short(recipe how, const tutti_sink *sinks, size_t sink_count,
                     const tutti_source *sources)
{
    if (sink_count > 2)
        return false;
    return how.growth == 1 ||
           !(sources[0].wide || sources[1].wide || sinks[0].wide || sinks[sink_count - 1].wide);
}

INLINE void prefetch(const char *data, size_t bytes, bool to_write)
{
    UNROLLED
    for (size_t i = 0; i < bytes; i += TUTTI_LINE_BYTES) {
        if (to_write)
            __builtin_prefetch(data + PREFETCH_AHEAD_BYTES + i, 1);
        else
            __builtin_prefetch(data + PREFETCH_AHEAD_BYTES + i, 0);
    }
}

INLINE void prefetch_sink(const tutti_sink *sink, size_t offset, size_t bytes)
{
    if (!sink->bypass_cache)
        prefetch((const char *)sink->data + offset, bytes, true);
}

/* Where prefetching stops. Lines beyond the end may be ones that a peer is working on. */
INLINE size_t prefetch_limit_for(size_t limit)
{
    return limit < WORTH_PREFETCHING_BYTES ? 0 : limit - PREFETCH_AHEAD_BYTES;
}

/* Keeps the addresses in registers. */
INLINE void short_loop(recipe how, const tutti_sink *sinks, size_t sink_count,
                       const tutti_source *sources, size_t source_count, size_t offset,
                       size_t limit)
{
    const size_t stride = narrow_vectors(how) * VECTOR_BYTES;
    const size_t prefetch_limit = prefetch_limit_for(limit);
    const tutti_source from[] = {{.data = sources[0].data},
                                 {.data = sources[source_count - 1].data}};
    const tutti_sink first = sinks[0], last = sinks[sink_count - 1];

    for (; offset < limit; offset += stride) {
        if (offset < prefetch_limit) {
            for (size_t s = 0; s < source_count; s++)
                prefetch((const char *)from[s].data + offset, stride, false);
            prefetch_sink(&first, offset, stride);
            if (sink_count > 1)
                prefetch_sink(&last, offset, stride);
        }
        const block result = narrow(how, reduce(how, from, source_count, offset, stride));
        store(how, (char *)first.data + offset, result, narrow_vectors(how), stride,
              first.bypass_cache);
        if (sink_count > 1)
            store(how, (char *)last.data + offset, result, narrow_vectors(how), stride,
                  last.bypass_cache);
    }
}

INLINE void general_loop(recipe how, const tutti_sink *sinks, size_t sink_count,
                         const tutti_source *sources, size_t source_count, size_t offset,
                         size_t limit)
{
    const size_t stride = narrow_vectors(how) * VECTOR_BYTES;
    const size_t prefetch_limit = how.edge ? 0 : prefetch_limit_for(limit);

    for (; offset < limit; offset += stride) {
        const size_t bytes = at_most(stride, limit - offset);
        for (size_t s = 0; offset < prefetch_limit && s < source_count; s++) {
            const size_t growth = how.growth > 1 && sources[s].wide ? how.growth : 1;
            prefetch((const char *)sources[s].data + offset * growth, stride, false);
        }
        const block result = reduce(how, sources, source_count, offset, bytes);
        write_sinks(how, sinks, sink_count, result, offset, bytes);
    }
}

/* With a recipe, a tutti_loop. */
INLINE void loop(recipe how, const tutti_sink *sinks, size_t sink_count,
                 const tutti_source *sources, size_t source_count, size_t begin, size_t end)
{
    const size_t offset = begin * how.bytes, limit = end * how.bytes;

    if (!how.edge && source_count == usual_sources(how) &&
        is_short(how, sinks, sink_count, sources))
        short_loop(how, sinks, sink_count, sources, usual_sources(how), offset, limit);
    else
        general_loop(how, sinks, sink_count, sources, source_count, offset, limit);
}

#endif
