#include "trial.h"

#include "../tap.h"
#include "kernel/kernel.h"

#include <fenv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifdef __x86_64__
#include <pmmintrin.h>
#elif defined(__aarch64__)
#include <fpu_control.h>
#endif

enum {
    GUARD_BYTES = 1 << 16, /* a multiple of any page size */
    ROOM_BYTES = MOST_BYTES + GUARD_BYTES,
    MARGIN_BYTES = 256,
    UNTOUCHED = 0xa5,
};

#if defined(__x86_64__)
static const char *const set_names[] = {"scalar", "avx2", "avx512"};
#elif defined(__aarch64__)
static const char *const set_names[] = {"scalar", "neon"};
#define FLUSH_TO_ZERO (1U << 24 | 1U << 19) /* in FPCR: for wider floats, and for fp16 */
#else
static const char *const set_names[] = {"scalar"};
#endif
enum { MOST_SETS = sizeof set_names / sizeof *set_names };

/* An operand's memory. `given` is what it holds before the call, and `wanted` after it. */
typedef struct buffer {
    unsigned char *guard, *data;
    const format *format;
    size_t bytes;
    const unsigned char *given, *wanted;
} buffer;

static buffer source_buffers[MOST_OPERANDS], sink_buffers[MOST_OPERANDS];
static unsigned char inputs[MOST_OPERANDS][MOST_BYTES];
static unsigned char narrow_results[MOST_BYTES], wide_results[MOST_BYTES];
static const tutti_kernels *sets[MOST_SETS];
static size_t set_count;

/* SplitMix64. */
uint64_t random_bits(void)
{
    static uint64_t state;
    uint64_t x = state += UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}

size_t random_below(size_t limit)
{
    return random_bits() % limit;
}

static unsigned char *map_guarded(void)
{
    unsigned char *room =
        mmap(NULL, ROOM_BYTES + GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED || mprotect(room, ROOM_BYTES, PROT_READ | PROT_WRITE) != 0) {
        tap_note("no memory for an operand");
        abort();
    }
    return room + ROOM_BYTES;
}

static void find_sets(void)
{
    while (set_count < MOST_SETS &&
           tutti_kernels_find(set_names[set_count], &sets[set_count]) == TUTTI_OK)
        set_count++;
#ifdef __x86_64__
    extern const tutti_kernels emulated_avx512;
    if (set_count == 2) /* AVX2 is the last that this CPU has */
        sets[set_count++] = &emulated_avx512;
#endif
    for (size_t i = set_count; i < MOST_SETS; i++)
        tap_skip(set_names[i], "this CPU lacks it");
}

static void set_up(void)
{
    find_sets();
    for (size_t i = 0; i < MOST_OPERANDS; i++) {
        source_buffers[i].guard = map_guarded();
        sink_buffers[i].guard = map_guarded();
    }
}

/* A maximum or minimum is one of its operands, and needs no more room. */
static const format *partial_format(const trial *t)
{
    const bool orders = t->reduction == HCCL_REDUCE_MAX || t->reduction == HCCL_REDUCE_MIN;
    return orders ? t->format : wide_format(t->format);
}

static void place(buffer *b, const trial *t, operand how)
{
    b->format = how.wide ? partial_format(t) : t->format;
    b->bytes = t->count * b->format->bytes;
    b->data = b->guard - how.gap - b->bytes;
}

static void expect_result(buffer *b, const trial *t)
{
    b->wanted = b->format == t->format ? narrow_results : wide_results;
}

static void lay_out(const trial *t)
{
    for (size_t s = 0; s < t->source_count; s++) {
        place(&source_buffers[s], t, t->sources[s]);
        source_buffers[s].given = source_buffers[s].wanted = inputs[s];
    }
    for (size_t s = 0; s < t->sink_count; s++) {
        place(&sink_buffers[s], t, t->sinks[s]);
        expect_result(&sink_buffers[s], t);
    }
    if (t->in_place)
        expect_result(&source_buffers[t->reused], t);
}

static void put(unsigned char *array, const format *of, size_t index, uint64_t value)
{
    for (size_t i = 0; i < of->bytes; i++)
        array[index * of->bytes + i] = value >> 8 * i;
}

static void compute(const trial *t, size_t index)
{
    const format *wide = partial_format(t);
    const bool only_moves = t->source_count == 1 && wide != wide_format(t->format);
    uint64_t result = 0;
    for (size_t s = 0; s < t->source_count; s++) {
        const format *of = source_buffers[s].format;
        const uint64_t value = t->value(of, s, index) & all_bits(of);
        put(inputs[s], of, index, value);
        const uint64_t partial = only_moves ? value : convert(wide, of, value);
        result = s == 0 ? partial : combine(wide, t->reduction, result, partial);
    }
    put(wide_results, wide, index, result);
    put(narrow_results, t->format, index, only_moves ? result : convert(t->format, wide, result));
}

static void fill(const buffer *b)
{
    memset(b->data - MARGIN_BYTES, UNTOUCHED, MARGIN_BYTES + (b->guard - b->data));
    if (b->given)
        memcpy(b->data, b->given, b->bytes);
}

static bool is_untouched(const unsigned char *from, const unsigned char *to)
{
    return from == to || (*from == UNTOUCHED && memcmp(from, from + 1, to - from - 1) == 0);
}

static bool is_right(const buffer *b, const char *role, size_t number)
{
    if (!is_untouched(b->data - MARGIN_BYTES, b->data) ||
        !is_untouched(b->data + b->bytes, b->guard)) {
        tap_note("memory beside %s %zu was written", role, number);
        return false;
    }
    if (memcmp(b->data, b->wanted, b->bytes) == 0)
        return true;
    size_t at = 0;
    while (b->data[at] == b->wanted[at])
        at++;
    tap_note("%s %zu, element %zu, byte %zu: got %#x, wanted %#x", role, number,
             at / b->format->bytes, at % b->format->bytes, b->data[at], b->wanted[at]);
    return false;
}

static void enter_odd_mode(void)
{
    feclearexcept(FE_ALL_EXCEPT);
    fesetround(FE_UPWARD);
    feenableexcept(FE_INVALID | FE_OVERFLOW);
#ifdef __x86_64__
    _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
#elif defined(__aarch64__)
    fpu_control_t mode;
    _FPU_GETCW(mode);
    _FPU_SETCW(mode | FLUSH_TO_ZERO);
#endif
}

static unsigned mode_now(void)
{
#ifdef __x86_64__
    return _mm_getcsr() & ~(unsigned)_MM_EXCEPT_MASK;
#elif defined(__aarch64__)
    fpu_control_t mode;
    _FPU_GETCW(mode);
    return mode;
#else
    return fegetround();
#endif
}

static void call(const trial *t, const tutti_kernels *kernels)
{
    tutti_source sources[MOST_OPERANDS] = {0};
    tutti_sink sinks[MOST_OPERANDS] = {0};
    for (size_t s = 0; s < t->source_count; s++)
        sources[s] = (tutti_source){source_buffers[s].data, t->sources[s].wide};
    for (size_t s = 0; s < t->sink_count; s++)
        sinks[s] = (tutti_sink){sink_buffers[s].data, t->sinks[s].wide, t->sinks[s].bypass_cache};
    if (t->in_place) {
        sinks[0].data = source_buffers[t->reused].data;
        sinks[0].wide = sources[t->reused].wide;
    }
    if (t->copies)
        kernels->copy(sinks, t->sink_count, sources[0].data, t->count);
    else
        kernels->fold[t->format->type][t->reduction](sinks, t->sink_count, sources, t->source_count,
                                                     t->count);
}

static bool call_keeps_mode(const trial *t, const tutti_kernels *kernels)
{
    if (t->odd_mode)
        enter_odd_mode();
    const unsigned before = mode_now();
    call(t, kernels);
    const unsigned after = mode_now();
    if (t->odd_mode)
        fesetenv(FE_DFL_ENV);
    if (after != before)
        tap_note("the floating-point mode went from %#x to %#x", before, after);
    return after == before;
}

static bool passes_with(const trial *t, const tutti_kernels *kernels)
{
    for (size_t s = 0; s < t->source_count; s++)
        fill(&source_buffers[s]);
    for (size_t s = 0; s < t->sink_count; s++)
        fill(&sink_buffers[s]);

    bool right = call_keeps_mode(t, kernels);
    for (size_t s = 0; right && s < t->source_count; s++)
        right = is_right(&source_buffers[s], "source", s);
    for (size_t s = t->in_place ? 1 : 0; right && s < t->sink_count; s++)
        right = is_right(&sink_buffers[s], "sink", s);
    return right;
}

bool passes(const trial *t)
{
    if (!source_buffers[0].guard)
        set_up();
    lay_out(t);
    for (size_t i = 0; i < t->count; i++)
        compute(t, i);

    for (size_t i = 0; i < set_count; i++) {
        if (!passes_with(t, sets[i])) {
            tap_note("in the %s %s of %zu %s, from %zu sources to %zu sinks", sets[i]->isa,
                     t->copies ? "copy" : tutti_reduction_name(t->reduction), t->count,
                     t->format->name, t->source_count, t->sink_count);
            return false;
        }
    }
    return set_count > 0;
}
