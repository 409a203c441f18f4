#include "comm/roll.h"

#include "engine/signature.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool tutti_arrival_is_sound(const tutti_arrival *guest)
{
    return guest->version == TUTTI_MEETING_VERSION && guest->size <= TUTTI_MOST_RANKS &&
           guest->rank >= 0 && guest->rank < guest->size && guest->patience >= 0 &&
           (guest->patience == TUTTI_FOREVER || guest->patience <= INT32_MAX * TUTTI_SECOND) &&
           guest->parcel_bytes <= (guest->rank == 0 ? TUTTI_PARCEL_MOST_BYTES : 0) &&
           tutti_card_is_sound(&guest->card);
}

static tutti_status expect(tutti_roll *roll, const tutti_arrival *first)
{
    *roll = (tutti_roll){
        .size = first->size,
        .first_rank = first->rank,
        .table = first->table,
        .is_here = calloc((size_t)first->size, sizeof *roll->is_here),
        .cards = calloc((size_t)first->size, sizeof *roll->cards),
        .deadline = TUTTI_FOREVER,
    };
    return roll->is_here && roll->cards ? TUTTI_OK : tutti_fail_memory("the list of ranks");
}

static tutti_status name_other_table(const tutti_roll *roll)
{
    return tutti_fail_quietly(HCCL_E_PARA,
                              "ranks %d and %d hold different rank tables; give all the same",
                              TUTTI_MIN(roll->first_rank, roll->other_rank),
                              TUTTI_MAX(roll->first_rank, roll->other_rank));
}

tutti_status tutti_roll_add(tutti_roll *roll, const tutti_arrival *guest)
{
    const tutti_status status = roll->size ? TUTTI_OK : expect(roll, guest);
    if (status != TUTTI_OK)
        return status;

    /* If the roll can still be filled, the meeting goes on, so that all ranks hear of this. */
    if (guest->table != roll->table) {
        roll->has_other_table = true;
        roll->other_rank = guest->rank;
    }
    if (guest->size != roll->size && roll->has_other_table)
        return name_other_table(roll);
    if (guest->size != roll->size)
        return tutti_fail_quietly(HCCL_E_PARA,
                                  "nRanks is %d on rank %d but %d on rank %d; give all the same",
                                  roll->size, roll->first_rank, guest->size, guest->rank);
    if (roll->is_here[guest->rank])
        return tutti_fail_quietly(
            HCCL_E_PARA, "two callers say they are rank %d; give each its own", guest->rank);

    roll->cards[guest->rank] = guest->card;
    roll->is_here[guest->rank] = true;
    roll->arrived++;
    if (tutti_deadline(guest->patience) < roll->deadline) {
        roll->deadline = tutti_deadline(guest->patience);
        roll->patience = guest->patience;
    }
    return TUTTI_OK;
}

static tutti_status name_absentees(const tutti_roll *roll)
{
    char list[200] = "";

    for (int rank = 0; rank < roll->size; rank++) {
        const size_t used = strlen(list);
        if (roll->is_here[rank])
            continue;
        if (used > sizeof list - 32) {
            snprintf(list + used, sizeof list - used, ", ...");
            break;
        }
        snprintf(list + used, sizeof list - used, "%srank %d", used ? ", " : "", rank);
    }
    return tutti_fail_quietly(HCCL_E_TIMEOUT,
                              "only %d of %d ranks joined within %g s; missing: %s; see that all "
                              "were started and got the same %s and settings, or raise "
                              "HCCL_CONNECT_TIMEOUT",
                              roll->arrived, roll->size, tutti_seconds(roll->patience), list,
                              roll->table ? "rank table" : "root info");
}

tutti_status tutti_roll_judge(const tutti_roll *roll, tutti_time now)
{
    const bool is_full = roll->arrived == roll->size;

    if (!roll->size || (!is_full && now < roll->deadline))
        return HCCL_E_AGAIN;
    if (roll->has_other_table)
        return name_other_table(roll);
    return is_full ? TUTTI_OK : name_absentees(roll);
}

void tutti_roll_free(tutti_roll *roll)
{
    free(roll->cards);
    free(roll->is_here);
}
