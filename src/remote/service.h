/* service.h - the thread that advances hubs which the program leaves alone. */
#ifndef TUTTI_REMOTE_SERVICE_H
#define TUTTI_REMOTE_SERVICE_H

#include "base/error.h"

tutti_status tutti_service_start(void); /* unless it runs */
void tutti_service_expect_work(void);   /* after a hub has been published */

#endif
