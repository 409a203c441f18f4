/* cache.h - what the processor's cache can hold. */
#ifndef TUTTI_BASE_CACHE_H
#define TUTTI_BASE_CACHE_H

#include <stdbool.h>
#include <stdint.h>

/* Whether buffers of so many bytes in all would fill half of the last level. The first large call
 * takes some milliseconds to find out, reads the environment and loads hwloc's plugins. So ask when
 * a task is issued, and not in its turn. */
bool tutti_outgrows_cache(uint64_t bytes);

#endif
