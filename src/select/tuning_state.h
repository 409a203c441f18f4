/* tuning_state.h - what tuning.c and tuning_advice.c share. */
#ifndef TUTTI_SELECT_TUNING_STATE_H
#define TUTTI_SELECT_TUNING_STATE_H

#include "select/tuning.h"
#include "select/tuning_site.h"

/* One tuner's place. Its callbacks find it from the job, which comes first. */
typedef struct tutti_seat {
    tutti_tuner_job job;
    tutti_tuning *tuning;
    const tutti_tuner *tuner; /* NULL unless it is open */
    void *state;
    char title[sizeof(tutti_paper) + 32]; /* for messages */
} tutti_seat;

struct tutti_tuning {
    tutti_seat seats[TUTTI_TUNERS];
    tutti_papers *papers;
    tutti_site site;
    const tutti_registry *registry;
    bool is_silent, is_open;
    tutti_failure *refusal; /* of the tuner that is being opened */

    int *ranks_on_host;
    const char *transports[TUTTI_MOST_NET_LAYERS];
    tutti_tariff heritage[TUTTI_MOST_NET_LAYERS]; /* as the table left them, for parts */
};

tutti_adviser tutti_tuning_adviser(tutti_tuning *tuning);

#endif
