/* moves.c - the register machine's transfers and folds. A long one takes several turns. */
#include "ccu/peers.h"
#include "ccu/widen.h"
#include "kernel/strings.h"

#include <inttypes.h>

enum { PIECE_BYTES = 256 * 1024, LOWEST_ADDRESS = 4096 };

/* A reduction, once its values have been read. */
typedef struct reducer {
    HcclDataType code;
    HcclReduceOp op;
    const tutti_type *type;
    tutti_fold_kernel *fold;
} reducer;

static char *locate_buffer(tutti_ccu_machine *m, const tutti_ccu_strand *strand, uint32_t number,
                           uint64_t bytes)
{
    const uint64_t first = number + strand->buffer_offset, count = m->program->buffers;

    if (first < count && bytes <= (count - first) * TUTTI_CCU_BUFFER_BYTES)
        return m->buffers + first * TUTTI_CCU_BUFFER_BYTES;
    tutti_ccu_trap(m, strand->at, HCCL_E_PARA,
                   "%" PRIu64 " bytes from buffer %" PRIu64 " on do not fit in the %" PRIu64
                   " buffers of %d bytes; allocate more, or move less",
                   bytes, first, count, TUTTI_CCU_BUFFER_BYTES);
    return NULL;
}

/* Asking takes a system call, so it covers what a loop is likely to want next, and is kept. */
static bool is_mapped(tutti_ccu_machine *m, uint64_t address, uint64_t bytes)
{
    for (size_t i = 0; i < TUTTI_MIN(m->ranges_checked, TUTTI_COUNT(m->mapped)); i++)
        if (address >= m->mapped[i].start && address + bytes <= m->mapped[i].end)
            return true;

    if (bytes < PIECE_BYTES && tutti_process_has(address, PIECE_BYTES))
        bytes = PIECE_BYTES;
    else if (!tutti_process_has(address, bytes))
        return false;
    const size_t oldest = m->ranges_checked++ % TUTTI_COUNT(m->mapped);
    m->mapped[oldest].start = address;
    m->mapped[oldest].end = address + bytes;
    return true;
}

char *tutti_ccu_locate(tutti_ccu_machine *m, const tutti_ccu_strand *strand,
                       const tutti_ccu_place *place, uint64_t bytes)
{
    if (place->space == TUTTI_CCU_BUFFER)
        return locate_buffer(m, strand, place->number, bytes);

    const uint64_t address = tutti_ccu_read(m, &place->address) + strand->address_offset;
    if (address >= LOWEST_ADDRESS && address <= INTPTR_MAX && bytes <= INTPTR_MAX - address &&
        (!m->checks_addresses || is_mapped(m, address, bytes)))
        return (char *)(uintptr_t)address;
    tutti_ccu_trap(m, strand->at, HCCL_E_PARA,
                   "there are no %" PRIu64 " bytes at the address %#" PRIx64
                   "; see that the address and the length have been set",
                   bytes, address);
    return NULL;
}

static bool find_reducer(tutti_ccu_machine *m, const tutti_ccu_strand *strand,
                         const tutti_ccu_reduction *reduction, uint64_t bytes, reducer *found)
{
    const uint64_t code = tutti_ccu_read(m, &reduction->type);
    const uint64_t op = tutti_ccu_read(m, &reduction->op);
    const tutti_type *type = code < HCCL_DATA_TYPE_RESERVED ? tutti_type_of(code) : NULL;

    if (!type || !type->reduces || op > HCCL_REDUCE_MIN) {
        tutti_ccu_trap(m, strand->at, HCCL_E_NOT_SUPPORT,
                       "there is no reduction %" PRIu64 " of data type %" PRIu64 "; use another",
                       op, code);
        return false;
    }
    if (bytes & (type->bytes - 1U)) {
        tutti_ccu_trap(m, strand->at, HCCL_E_PARA,
                       "%" PRIu64 " bytes are no whole number of %s; give the length in bytes",
                       bytes, type->name);
        return false;
    }
    *found = (reducer){code, op, type, m->kernels->fold[code][op]};
    return true;
}

static uint64_t next_piece(const tutti_ccu_strand *strand, uint64_t bytes)
{
    return TUTTI_MIN(bytes - strand->done, PIECE_BYTES);
}

static tutti_progress end_piece(tutti_ccu_machine *m, tutti_ccu_strand *strand, uint64_t bytes,
                                tutti_ccu_signal done)
{
    const uint64_t piece = next_piece(strand, bytes);

    m->budget -= (int64_t)piece;
    strand->done += piece;
    return strand->done < bytes ? TUTTI_MOVED : tutti_ccu_do_record(m, strand, done);
}

/* `how` is NULL for a copy. */
static tutti_progress move_here(tutti_ccu_machine *m, tutti_ccu_strand *strand,
                                const tutti_ccu_instruction *instruction, uint64_t bytes,
                                const reducer *how)
{
    char *to = tutti_ccu_locate(m, strand, &instruction->transfer.to, bytes);
    const char *from = to ? tutti_ccu_locate(m, strand, &instruction->transfer.from, bytes) : NULL;

    if (!from)
        return TUTTI_STALLED;
    to += strand->done;
    from += strand->done;
    if (how)
        how->fold(&(tutti_sink){.data = to}, 1, (tutti_source[]){{.data = to}, {.data = from}}, 2,
                  next_piece(strand, bytes) / how->type->bytes);
    else if (tutti_ccu_bypasses_cache(m, &instruction->transfer.to))
        m->kernels->copy(&(tutti_sink){to, .bypass_cache = true}, 1, from,
                         next_piece(strand, bytes));
    else
        tutti_memmove(to, from, next_piece(strand, bytes));
    return end_piece(m, strand, bytes, instruction->signal);
}

static tutti_progress move_over_channel(tutti_ccu_machine *m, const tutti_ccu_strand *strand,
                                        const tutti_ccu_instruction *instruction, uint64_t bytes,
                                        const reducer *how)
{
    const tutti_ccu_transfer *transfer = &instruction->transfer;
    const bool writes = transfer->to.space == TUTTI_CCU_REMOTE;
    const tutti_ccu_place *far = writes ? &transfer->to : &transfer->from;
    tutti_request request = {
        .action = writes ? TUTTI_WRITE : TUTTI_READ,
        .local = tutti_ccu_locate(m, strand, writes ? &transfer->from : &transfer->to, bytes),
        .address = tutti_ccu_read(m, &far->address) + strand->address_offset,
        .token = tutti_ccu_read(m, &far->token),
        .bytes = bytes,
        .wants_receipt = writes};

    if (!request.local)
        return TUTTI_STALLED;
    if (how) {
        request.reduces = true;
        request.type = how->code;
        request.reduction = how->op;
    }
    return tutti_ccu_post_transfer(m, strand, far->number, &request, instruction->signal);
}

tutti_progress tutti_ccu_do_transfer(tutti_ccu_machine *m, tutti_ccu_strand *strand,
                                     const tutti_ccu_instruction *instruction)
{
    const tutti_ccu_transfer *transfer = &instruction->transfer;
    const uint64_t bytes = tutti_ccu_read(m, &transfer->bytes);
    const bool reduces = instruction->opcode == TUTTI_CCU_REDUCE;
    reducer how;

    if (strand->done >= bytes)
        return tutti_ccu_do_record(m, strand, instruction->signal);
    if (reduces && !find_reducer(m, strand, &transfer->reduction, bytes, &how))
        return TUTTI_STALLED;
    if (transfer->to.space == TUTTI_CCU_REMOTE || transfer->from.space == TUTTI_CCU_REMOTE)
        return move_over_channel(m, strand, instruction, bytes, reduces ? &how : NULL);
    return move_here(m, strand, instruction, bytes, reduces ? &how : NULL);
}

/* Where the next piece of a fold lies in one of its places. */
static char *locate_piece(tutti_ccu_machine *m, const tutti_ccu_strand *strand,
                          const tutti_ccu_place *place, uint64_t bytes, const reducer *how)
{
    const unsigned shift = place->wide ? tutti_widening_of(how->type, how->op) : 0;
    char *start = tutti_ccu_locate(m, strand, place, bytes << shift);

    return start ? start + (strand->done << shift) : NULL;
}

/* Unlike a copy, a fold cannot go on into the next buffer, which is its next operand. */
static bool fits_one_buffer(tutti_ccu_machine *m, const tutti_ccu_strand *strand, uint64_t bytes)
{
    if (bytes > TUTTI_CCU_BUFFER_BYTES)
        tutti_ccu_trap(m, strand->at, HCCL_E_PARA,
                       "a buffer has %d bytes, not %" PRIu64 "; reduce less at a time",
                       TUTTI_CCU_BUFFER_BYTES, bytes);
    return bytes <= TUTTI_CCU_BUFFER_BYTES;
}

static bool locate_sources(tutti_ccu_machine *m, const tutti_ccu_strand *strand,
                           const tutti_ccu_fold *fold, uint64_t bytes, const reducer *how)
{
    for (uint32_t i = 0; i < fold->source_count; i++) {
        const tutti_ccu_place *place = &m->program->sources.at[fold->first_source + i];

        if (place->space == TUTTI_CCU_BUFFER && !fits_one_buffer(m, strand, bytes))
            return false;
        m->sources[i] = (tutti_source){locate_piece(m, strand, place, bytes, how), place->wide};
        if (!m->sources[i].data)
            return false;
    }
    return true;
}

static bool sum_wider(tutti_ccu_machine *m, const tutti_ccu_strand *strand,
                      const tutti_ccu_fold *fold, uint64_t bytes, const reducer *how)
{
    const uint64_t count = bytes / how->type->bytes;

    char *to =
        tutti_ccu_locate(m, strand, &fold->to, count * tutti_type_of(fold->wider_type)->bytes);
    if (to)
        tutti_ccu_widen(m->kernels, to, fold->wider_type, m->sources, fold->source_count, how->code,
                        count);
    return to != NULL;
}

static bool fold_piece(tutti_ccu_machine *m, const tutti_ccu_strand *strand,
                       const tutti_ccu_fold *fold, uint64_t bytes, const reducer *how)
{
    const tutti_sink sink = {.data = locate_piece(m, strand, &fold->to, bytes, how),
                             .wide = fold->to.wide,
                             .bypass_cache = tutti_ccu_bypasses_cache(m, &fold->to)};
    if (sink.data)
        how->fold(&sink, 1, m->sources, fold->source_count,
                  next_piece(strand, bytes) / how->type->bytes);
    return sink.data != NULL;
}

tutti_progress tutti_ccu_do_fold(tutti_ccu_machine *m, tutti_ccu_strand *strand,
                                 const tutti_ccu_instruction *instruction)
{
    const tutti_ccu_fold *fold = &instruction->fold;
    const uint64_t bytes = tutti_ccu_read(m, &fold->bytes);
    reducer how;

    if (strand->done >= bytes)
        return tutti_ccu_do_record(m, strand, instruction->signal);
    if (!find_reducer(m, strand, &fold->reduction, bytes, &how) ||
        !locate_sources(m, strand, fold, bytes, &how))
        return TUTTI_STALLED;

    const bool is_done = instruction->opcode == TUTTI_CCU_FOLD
                             ? fold_piece(m, strand, fold, bytes, &how)
                             : sum_wider(m, strand, fold, bytes, &how);
    return is_done ? end_piece(m, strand, bytes, instruction->signal) : TUTTI_STALLED;
}
