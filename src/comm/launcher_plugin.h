/* launcher_plugin.h - what the library asks of launcher-NAME.so, which is built along with it.
 *
 * One thread calls at a time. Each function returns NULL, or the reason for its failure.
 */
#ifndef TUTTI_COMM_LAUNCHER_PLUGIN_H
#define TUTTI_COMM_LAUNCHER_PLUGIN_H

#include "base/clock.h"

#include <stddef.h>

enum { TUTTI_LAUNCHER_ABI = 1 };

typedef struct tutti_launcher {
    uint32_t abi;
    const char *(*identify)(int *rank, int *size);

    /* Then all ranks call this, to get the data of rank 0. */
    const char *(*broadcast)(void *data, size_t bytes, tutti_time patience);
} tutti_launcher;

extern const tutti_launcher tutti_launcher_plugin;

#endif
