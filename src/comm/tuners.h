/* tuners.h - how ranks come to have the same tuners, and rank 0's files for them.
 *
 * Cards say which tuners a rank could run, and the files go through the meeting as rank 0's parcel.
 */
#ifndef TUTTI_COMM_TUNERS_H
#define TUTTI_COMM_TUNERS_H

#include "comm/meeting.h"
#include "select/tuning.h"

typedef struct tutti_tuners {
    const tutti_tuner *of[TUTTI_TUNERS]; /* each may be NULL */
    tutti_failure trouble;               /* with the user's */
} tutti_tuners;

/* Fills in the card's `tuners`. On rank 0 it also makes the parcel, if any file is named. */
tutti_status tutti_tuners_prepare(tutti_tuners *own, const tutti_settings *settings,
                                  tutti_arrival *arrival, tutti_parcel *parcel);

/* Fills in `tuners`, and `papers`, which point into the parcel. A user's tuner that not all ranks
 * have is passed over, and one rank says so. */
tutti_status tutti_tuners_agree(const tutti_tuners *own, const tutti_arrival *arrival,
                                const tutti_card *cards, const tutti_parcel *parcel,
                                tutti_tuning_spec *spec);

#endif
