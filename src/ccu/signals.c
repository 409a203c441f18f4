/* signals.c - the register machine's events: its own, and those that it shares. */
#include "base/wait.h"
#include "ccu/peers.h"

#include <inttypes.h>

static _Atomic uint64_t *cell_of(const tutti_ccu_machine *m, tutti_ccu_signal signal)
{
    return &m->program->shares.at[signal.owner].cells[signal.number];
}

bool tutti_ccu_aim(tutti_ccu_machine *m, const tutti_ccu_strand *strand, tutti_ccu_signal *signal)
{
    if (signal->kind != TUTTI_CCU_EVENT && signal->kind != TUTTI_CCU_SHARED_EVENT)
        return true;

    const uint64_t number = signal->number + strand->event_offset;
    const uint32_t count = signal->kind == TUTTI_CCU_EVENT
                               ? m->program->events
                               : m->program->shares.at[signal->owner].count;
    if (number >= count) {
        tutti_ccu_trap(m, strand->at, HCCL_E_PARA,
                       "a copy of the loop needs event %" PRIu64
                       ", but there are only %u; allocate a block with events for every copy",
                       number, count);
        return false;
    }
    signal->number = (uint32_t)number;
    return true;
}

void tutti_ccu_raise(tutti_ccu_machine *m, tutti_ccu_signal signal)
{
    m->changes++;
    if (signal.kind == TUTTI_CCU_EVENT) {
        m->events[signal.number] |= signal.mask;
    } else if (signal.kind != TUTTI_CCU_NO_SIGNAL) {
        atomic_fetch_or(cell_of(m, signal), signal.mask);
        tutti_wake();
    }
}

tutti_progress tutti_ccu_do_record(tutti_ccu_machine *m, const tutti_ccu_strand *strand,
                                   tutti_ccu_signal signal)
{
    if (signal.kind == TUTTI_CCU_NOTIFY)
        return tutti_ccu_notify_peer(m, strand, signal, NULL);
    if (!tutti_ccu_aim(m, strand, &signal))
        return TUTTI_STALLED;
    tutti_ccu_raise(m, signal);
    return TUTTI_FINISHED;
}

static bool take_own(uint16_t *flags, uint16_t mask)
{
    if ((*flags & mask) != mask)
        return false;
    *flags ^= mask;
    return true;
}

static bool take_shared(_Atomic uint64_t *cell, uint16_t mask)
{
    for (uint64_t flags = atomic_load(cell); (flags & mask) == mask;)
        if (atomic_compare_exchange_weak(cell, &flags, flags ^ mask))
            return true;
    return false;
}

tutti_progress tutti_ccu_do_wait(tutti_ccu_machine *m, const tutti_ccu_strand *strand,
                                 tutti_ccu_signal signal)
{
    if (signal.kind == TUTTI_CCU_NOTIFY)
        return tutti_ccu_await_peer(m, strand, signal);
    if (!tutti_ccu_aim(m, strand, &signal))
        return TUTTI_STALLED;

    const bool has_come = signal.kind == TUTTI_CCU_EVENT
                              ? take_own(&m->events[signal.number], signal.mask)
                              : take_shared(cell_of(m, signal), signal.mask);
    m->changes += has_come;
    return has_come ? TUTTI_FINISHED : TUTTI_STALLED;
}
