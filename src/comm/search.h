/* search.h - a guest finds its meeting, and gets past the handshake. */
#ifndef TUTTI_COMM_SEARCH_H
#define TUTTI_COMM_SEARCH_H

#include "comm/meeting.h"

/* Tries the local socket. Failing that it opens the meeting, if this rank may, or else tries all of
 * the venue's addresses and ports side by side, so that none can hold up another. */
tutti_status tutti_search(const tutti_venue *venue, tutti_time deadline, int *socket);

/* For a meeting that has gone, and for one that does not answer. */
tutti_status tutti_fail_meeting_closed(void);
tutti_status tutti_fail_meeting_silent(void);

#endif
