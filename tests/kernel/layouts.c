/* The kernels' handling of memory: any length, alignment, width and number of operands. */
#include "../tap.h"
#include "kernel/strings.h"
#include "trial.h"

enum {
    SHORT_BYTES = 272, /* more than the widest instruction set takes in one turn of its loop */
    LONG_BYTES = 6000, /* enough for a kernel to align its stores */
    PREFETCHED_BYTES = 20001,
    PAGE_BYTES = 4096,
    RANDOM_TRIALS = 60,
};

static uint64_t noise(const format *of, size_t source, size_t index)
{
    (void)of, (void)source, (void)index;
    return random_bits();
}

static bool toss(void)
{
    return random_bits() & 1;
}

/* Half of them split elements. */
static operand random_operand(const format *of)
{
    const size_t gap = toss() ? random_below(64) : random_below(16) * wide_format(of)->bytes;
    return (operand){.gap = gap, .wide = toss(), .bypass_cache = toss()};
}

static trial random_trial(const format *of, HcclReduceOp reduction)
{
    const size_t most = toss() ? 2 : MOST_OPERANDS;
    trial t = {.format = of, .reduction = reduction, .value = noise};
    t.count = random_below((toss() ? SHORT_BYTES : LONG_BYTES) / of->bytes);
    t.source_count = 1 + random_below(most);
    t.sink_count = 1 + random_below(most);
    t.in_place = toss();
    t.reused = random_below(t.source_count);
    t.odd_mode = toss();

    const bool plain = toss();
    for (size_t i = 0; i < MOST_OPERANDS; i++) {
        t.sources[i] = random_operand(of);
        t.sinks[i] = random_operand(of);
        if (plain)
            t.sources[i].wide = t.sinks[i].wide = t.sinks[i].bypass_cache = false;
    }
    return t;
}

static bool short_counts_pass(trial t)
{
    for (t.count = 0; t.count * t.format->bytes <= SHORT_BYTES; t.count++)
        if (!passes(&t))
            return false;
    return true;
}

static bool short_folds_pass(const format *of, HcclReduceOp reduction)
{
    const trial narrow = {
        .format = of, .reduction = reduction, .value = noise, .source_count = 2, .sink_count = 1};
    trial mixed = narrow;
    mixed.sink_count = 2;
    mixed.sources[1].wide = mixed.sinks[1].wide = true;
    return short_counts_pass(narrow) && short_counts_pass(mixed);
}

static bool random_folds_pass(const format *of, HcclReduceOp reduction)
{
    for (int i = 0; i < RANDOM_TRIALS; i++) {
        const trial t = random_trial(of, reduction);
        if (!passes(&t))
            return false;
    }
    return true;
}

/* Sums of two sources have a loop of their own. */
static bool long_sums_pass(const format *of)
{
    trial t = {.format = of, .value = noise, .source_count = 2, .reused = 1};
    t.count = PREFETCHED_BYTES / of->bytes;
    for (t.sink_count = 1; t.sink_count <= 3; t.sink_count++) {
        for (int variant = 0; variant < 4; variant++) {
            t.in_place = variant & 1;
            t.sinks[t.sink_count - 1].wide = variant & 2;
            if (!passes(&t))
                return false;
        }
        t.sinks[t.sink_count - 1].wide = false;
    }
    return true;
}

static void test_folds(const format *of)
{
    bool tails = true, layouts = true;
    for (HcclReduceOp reduction = HCCL_REDUCE_SUM; reduction <= HCCL_REDUCE_MIN; reduction++) {
        tails = tails && short_folds_pass(of, reduction);
        layouts = layouts && random_folds_pass(of, reduction);
    }
    tap_ok(tails, "%s: every short count folds, up to the end of a page", of->name);
    tap_ok(layouts, "%s: operands may be many, misaligned, in place or streamed", of->name);
    tap_ok(long_sums_pass(of), "%s: long sums of two sources reach every sink", of->name);
}

/* Operands end `gap` bytes before a page, so the source's gap is the sink's lead within its page.
 */
static bool leading_sinks_pass(trial t)
{
    for (t.sources[0].gap = 0; t.sources[0].gap <= TUTTI_LINE_BYTES; t.sources[0].gap++) {
        t.count = TUTTI_STRING_BYTES + 1 + random_below(LONG_BYTES);
        if (!passes(&t))
            return false;
    }
    return true;
}

static bool random_copies_pass(const trial *like)
{
    for (int i = 0; i < 10 * RANDOM_TRIALS; i++) {
        trial t = random_trial(like->format, HCCL_REDUCE_SUM);
        t.copies = true;
        t.source_count = 1;
        t.in_place = false;
        if (!passes(&t))
            return false;
    }
    return true;
}

static void test_copies(void)
{
    static const format byte = {"bytes", HCCL_DATA_TYPE_UINT8, UNSIGNED, 1, 0};
    trial t = {.format = &byte, .value = noise, .source_count = 1, .copies = true};

    for (t.sink_count = 1; t.sink_count <= 2; t.sink_count++)
        tap_ok(short_counts_pass(t), "copy: every short length reaches %zu sinks", t.sink_count);
    tap_ok(random_copies_pass(&t), "copy: sinks may be many, misaligned or streamed");

    t.sink_count = 1;
    tap_ok(leading_sinks_pass(t), "copy: the sink may lie just past the source in its page");
    t.count = 5 * PREFETCHED_BYTES;
    tap_ok(passes(&t), "copy: the source may outgrow the nearest cache");
}

/* Either way gives the same bytes, so only this notices if the slow one is taken. */
static bool memcpy_is_avoided_for_leads(void)
{
    static char pages[4 * PAGE_BYTES];

    for (size_t lead = 0; lead < PAGE_BYTES; lead++) {
        const char *sink = pages + 2 * (size_t)PAGE_BYTES + lead;
        if (tutti_suits_memcpy(sink, pages, 2049) != (lead == 0 || lead > 63) ||
            tutti_suits_memcpy(pages, sink, 2049) != (lead < PAGE_BYTES - 63) ||
            !tutti_suits_memcpy(sink, pages, 2048))
            return false;
    }
    return true;
}

static bool moves_like_memmove(ptrdiff_t distance, size_t bytes)
{
    static uint64_t got[PAGE_BYTES], wanted[PAGE_BYTES];
    const size_t from = 3 * (size_t)PAGE_BYTES;

    for (size_t i = 0; i < PAGE_BYTES; i++)
        got[i] = wanted[i] = random_bits();
    tutti_memmove((char *)got + from + distance, (char *)got + from, bytes);
    memmove((char *)wanted + from + distance, (char *)wanted + from, bytes);
    return memcmp(got, wanted, sizeof got) == 0;
}

/* The lengths lie round the size of a piece, and reach across one page but not two. */
static bool moves_pass(ptrdiff_t pages)
{
    static const size_t lengths[] = {0, 1, 2048, 2049, 4096, LONG_BYTES};

    for (ptrdiff_t lead = -1; lead <= TUTTI_LINE_BYTES; lead++)
        for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++)
            if (!moves_like_memmove(pages * PAGE_BYTES + lead, lengths[i]))
                return false;
    return true;
}

int main(void)
{
    for (const format *of = formats; of < formats + FORMAT_COUNT; of++)
        test_folds(of);
    test_copies();
    tap_ok(memcpy_is_avoided_for_leads(), "above 2 KiB, a lead of 1 to 63 bytes rules out memcpy");
    tap_ok(moves_pass(-2) && moves_pass(2),
           "a move's sink may lie just past the source in its page");
    tap_ok(moves_pass(-1) && moves_pass(0) && moves_pass(1), "and the two may truly overlap");
    return tap_done();
}
