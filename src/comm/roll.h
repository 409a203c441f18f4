/* roll.h - who has come to a meeting, with which cards, and whether they belong together. */
#ifndef TUTTI_COMM_ROLL_H
#define TUTTI_COMM_ROLL_H

#include "comm/meeting.h"

/* A zeroed one is empty. The first to come says how many will. Failures are quiet. */
typedef struct tutti_roll {
    int size, arrived;
    int first_rank;
    uint64_t table; /* the first rank's */
    bool has_other_table;
    int other_rank; /* which holds that */
    bool *is_here;
    tutti_card *cards;
    tutti_time deadline, patience; /* of the rank that gives up first */
} tutti_roll;

/* An arrival comes off the wire. Only a sound one may be added. */
bool tutti_arrival_is_sound(const tutti_arrival *arrival);
tutti_status tutti_roll_add(tutti_roll *roll, const tutti_arrival *guest);

/* HCCL_E_AGAIN while ranks are missing and there is time left. */
tutti_status tutti_roll_judge(const tutti_roll *roll, tutti_time now);

void tutti_roll_free(tutti_roll *roll);

#endif
