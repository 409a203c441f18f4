/* venue.h - how ranks learn where to meet: from a root info, or from their launcher. */
#ifndef TUTTI_COMM_VENUE_H
#define TUTTI_COMM_VENUE_H

#include "comm/meeting.h"

/* Opens a meeting, and writes down where. */
tutti_status tutti_root_info_make(HcclRootInfo *result);
tutti_status tutti_root_info_read(const HcclRootInfo *given, tutti_venue *venue);

/* Gives a venue the name and secret of a job's `number`th meeting. `identity` is texts that all its
 * ranks know, TUTTI_JOB_KEY among them; NULL counts as empty. */
void tutti_venue_derive(tutti_venue *venue, const char *const *identity, size_t count,
                        unsigned number);

/* The next meeting of the job that the environment describes. With no launcher, that is a job of
 * one rank. */
tutti_status tutti_launcher_read(tutti_venue *venue, int *rank, int *size);

#endif
