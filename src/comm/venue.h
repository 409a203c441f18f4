/* venue.h - how ranks learn where to meet: from a root info, or from their launcher. */
#ifndef TUTTI_COMM_VENUE_H
#define TUTTI_COMM_VENUE_H

#include "comm/meeting.h"

/* Opens a meeting, and writes down where. */
tutti_status tutti_root_info_make(HcclRootInfo *result);
tutti_status tutti_root_info_read(const HcclRootInfo *given, tutti_venue *venue);

/* The next meeting of the job that the environment describes. With no launcher, that is a job of
 * one rank. */
tutti_status tutti_launcher_read(tutti_venue *venue, int *rank, int *size);

#endif
