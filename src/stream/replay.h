/* replay.h - one run of a graph, as one task of a stream. Its branches advance side by side. */
#ifndef TUTTI_STREAM_REPLAY_H
#define TUTTI_STREAM_REPLAY_H

#include "stream/stream.h"

/* Queues a replay of the complete graph that has this handle, or captures one. All its tasks are
 * made now, in the order in which they were captured, so its collectives take their places in
 * line just as if the calls had been made again. */
tutti_status tutti_dag_replay(void *graph, tutti_stream *stream);

#endif
