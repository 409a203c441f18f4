/* transports.h - finding and starting transport plugins. Any thread may call these functions. */
#ifndef TUTTI_CHANNEL_TRANSPORTS_H
#define TUTTI_CHANNEL_TRANSPORTS_H

#include "base/settings.h"

#include <tutti/transport.h>

/* HCCL_E_AGAIN if the file is not named like a transport. Any failure is quiet, and its message
 * completes "FILE is not used: ...". */
tutti_status tutti_transport_load(const char *file, const tutti_transport **transport);

/* Starts the first transport that the settings allow. */
tutti_status tutti_transport_start(const tutti_settings *settings,
                                   const tutti_transport **transport, tutti_address *own);

#endif
