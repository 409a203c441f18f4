/* venue.h - how ranks learn where to meet: from a root info, or from their launcher. */
#ifndef TUTTI_COMM_VENUE_H
#define TUTTI_COMM_VENUE_H

#include "comm/meeting.h"

/* Opens a meeting, and writes down where. */
tutti_status tutti_root_info_make(HcclRootInfo *result);
tutti_status tutti_root_info_read(const HcclRootInfo *given, tutti_venue *venue);

/* Gives a venue a name and a secret. `identity` is texts that all the job's ranks know; NULL counts
 * as empty. Only ranks with the same `locality` have the same name, and so meet locally. */
void tutti_venue_derive(tutti_venue *venue, const char *const *identity, size_t count,
                        const char *locality);

enum { TUTTI_MEETING_PORTS = 32 };

/* Gives a venue the last ports that the settings allow, as the ranks' own listeners take the first.
 * If the settings say nothing, its ports start at `fallback`. */
void tutti_venue_choose_ports(tutti_venue *venue, const tutti_settings *settings, int fallback);

/* The meeting of the job that the environment describes. With no launcher, that is a job of one
 * rank. A job's meetings may all have one venue, so a rank attends one at a time. */
tutti_status tutti_launcher_read(tutti_venue *venue, int *rank, int *size);

#endif
