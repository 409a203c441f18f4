/* table_venue.h - where the ranks of a rank table meet. Any thread may call these functions. */
#ifndef TUTTI_COMM_TABLE_VENUE_H
#define TUTTI_COMM_TABLE_VENUE_H

#include "comm/meeting.h"

/* For the communicator of that name. It connects to nothing. */
tutti_status tutti_table_venue(const char *file, uint32_t rank, const char *name,
                               tutti_venue *venue, int *size);

/* Under `tutti run --rank-table`, gives a venue with no place this process's in that table. */
tutti_status tutti_table_rehearse(tutti_venue *venue);

#endif
