/* exchange.c - how the register machine hands a compiled collective's messages to its courier. */
#include "ccu/courier.h"
#include "ccu/machine_state.h"

void tutti_ccu_hire_courier(tutti_ccu_machine *machine, tutti_ccu_courier *courier)
{
    machine->courier = courier;
}

bool tutti_ccu_bypasses_cache(const tutti_ccu_machine *m, const tutti_ccu_place *place)
{
    return place->is_final && m->courier->run->job->bypass_cache;
}

/* False if the machine has trapped. An empty message may have no buffer at all. */
static bool locate(tutti_ccu_machine *m, const tutti_ccu_strand *strand,
                   const tutti_ccu_place *place, uint64_t bytes, char **at)
{
    const unsigned *shifts = m->courier->run->shifts;
    const bool is_here = bytes && place->space != TUTTI_CCU_PEER;

    *at = is_here ? tutti_ccu_locate(m, strand, place, bytes >> shifts[0] << shifts[place->wide])
                  : NULL;
    return *at || !is_here;
}

static bool pack(tutti_ccu_machine *m, const tutti_ccu_strand *strand,
                 const tutti_ccu_message *message, tutti_ccu_parcel *parcel)
{
    *parcel = (tutti_ccu_parcel){.message = message,
                                 .places = &m->program->sources.at[message->first],
                                 .sources = m->sources,
                                 .bytes = tutti_ccu_read(m, &message->bytes),
                                 .signed_bytes = tutti_ccu_read(m, &message->signed_bytes),
                                 .bypass_cache = tutti_ccu_bypasses_cache(m, &message->own)};

    for (uint32_t i = 0; i < message->count; i++) {
        char *at;
        if (!locate(m, strand, &parcel->places[i], parcel->bytes, &at))
            return false;
        m->sources[i] = (tutti_source){at, parcel->places[i].wide};
    }
    return locate(m, strand, &message->own, parcel->bytes, &parcel->own);
}

tutti_progress tutti_ccu_do_exchange(tutti_ccu_machine *m, const tutti_ccu_strand *strand,
                                     const tutti_ccu_instruction *instruction)
{
    tutti_ccu_courier *courier = m->courier;
    tutti_ccu_parcel parcel;

    if (instruction->opcode == TUTTI_CCU_SETTLE)
        return tutti_ccu_settle(courier);
    if (!pack(m, strand, &instruction->message, &parcel))
        return TUTTI_STALLED;

    courier->work = 0;
    const tutti_progress progress = instruction->opcode == TUTTI_CCU_SEND
                                        ? tutti_ccu_send(courier, &parcel)
                                        : tutti_ccu_receive(courier, &parcel);
    m->budget -= (int64_t)courier->work;
    m->changes += progress == TUTTI_FINISHED;
    return progress;
}
