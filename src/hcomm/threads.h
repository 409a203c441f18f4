/* threads.h - the HCOMM threads of a communicator, which stop with it and are closed with it.
 *
 * The caller holds the communicator's lock, and passes its resources and its engine.
 */
#ifndef TUTTI_HCOMM_THREADS_H
#define TUTTI_HCOMM_THREADS_H

#include "engine/engine.h"

#include <hcomm/hcomm_res_defs.h>

enum { TUTTI_MOST_NOTIFIES = 65536 }; /* of all together */

typedef struct tutti_threads tutti_threads;

/* Finds them among the communicator's resources, or adds them. */
tutti_status tutti_threads_of(tutti_resources *resources, tutti_engine *engine, int device,
                              tutti_threads **result);

/* What a thread is for. Asking again for the same use and key gives the same thread. */
typedef enum tutti_thread_use {
    TUTTI_USE_CPU,       /* the key is its place in the engine's pool */
    TUTTI_USE_AICPU,     /* likewise */
    TUTTI_USE_STREAM,    /* the key is the handle of the user's stream, which it wraps */
    TUTTI_USE_DEDICATED, /* the key is 0 */
    TUTTI_USE_GROUP      /* by the kernels of groups; the key stands for direction and peer */
} tutti_thread_use;

/* Finds or makes the thread, and gives it `notifies` notifies if it has fewer. */
tutti_status tutti_threads_acquire(tutti_threads *threads, tutti_thread_use use, uint64_t key,
                                   uint32_t notifies, ThreadHandle *handle);

size_t tutti_threads_count(const tutti_threads *threads, tutti_thread_use use);

/* For a program that may want `count` new threads, or may ask for the same on every call. This is
 * the key of the first: past the pool's end while there is room, and 0 after that. */
uint64_t tutti_threads_next_key(const tutti_threads *threads, tutti_thread_use use, uint32_t count,
                                uint64_t notifies_in_all);

/* ---- Threads of no communicator ---- */

/* Makes all, or none. */
tutti_status tutti_threads_allocate(bool on_aicpu, uint32_t count, uint32_t notifies,
                                    ThreadHandle *handles);

/* Discards what is still queued. */
tutti_status tutti_threads_free(ThreadHandle handle);

#endif
