/* tuning.h - the tuners of one selector: first the tuning table's reader, then the user's own.
 *
 * They change the tariffs of the selector's machine and become its adviser. So open them before it
 * has chosen anything, and leave it where it is until they are closed.
 */
#ifndef TUTTI_SELECT_TUNING_H
#define TUTTI_SELECT_TUNING_H

#include "select/selector.h"
#include "select/tuning_papers.h"

#include <tutti/tuner.h>

typedef struct tutti_tuning tutti_tuning;

/* For commands that describe a machine: gives the selector the tuners that a job there would have,
 * with `table_file` in place of TUTTI_TUNING unless it is NULL. A table for another topology is
 * passed over with a notice, but with `wants_links` its link parameters are still taken. A failure
 * has been logged. Where only the tariffs matter, the selector needs nothing but its machine. */
tutti_status tutti_tuning_load(const char *table_file, bool wants_links, tutti_selector *selector,
                               tutti_tuning **tuning);

typedef struct tutti_tuning_spec {
    const tutti_tuner *tuners[TUTTI_TUNERS]; /* each may be NULL */
    const tutti_papers *papers;              /* NULL if there are none; they are copied */
    const char *local, *network;             /* as in a tutti_site */
    bool wants_links;
    bool is_silent; /* another rank gives the warnings */

    /* For a part of another communicator: that one's tuning, which replaces `tuners` and `papers`,
     * and the ranks that the members have there. */
    const tutti_tuning *parent;
    const uint32_t *members;
} tutti_tuning_spec;

/* The result is NULL if there is no tuner, or if this fails. */
tutti_status tutti_tuning_open(const tutti_tuning_spec *spec, tutti_selector *selector,
                               tutti_tuning **result);
void tutti_tuning_close(tutti_tuning *tuning); /* takes NULL too */

#endif
