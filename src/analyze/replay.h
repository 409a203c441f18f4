/* replay.h - runs the plans of all ranks on symbolic memory, as the engine would.
 *
 * Links have no buffer: data moves only while its send and its receive are both under way. What
 * ends so also ends with one credit, or with more.
 */
#ifndef TUTTI_ANALYZE_REPLAY_H
#define TUTTI_ANALYZE_REPLAY_H

#include "analyze/memory.h"

/* Fails at the first mismatch, misuse of memory or deadlock. */
tutti_status tutti_replay(tutti_memory *memory);

#endif
