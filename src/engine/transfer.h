/* transfer.h - a Send or a Recv, as a task for a stream. It needs no plan.
 *
 * The transfers from one rank to another pair up in the order of issue, and wait for no other.
 */
#ifndef TUTTI_ENGINE_TRANSFER_H
#define TUTTI_ENGINE_TRANSFER_H

#include "engine/engine.h"

typedef struct tutti_transfer {
    bool sends;
    int peer;
    char *data;
    uint64_t count;
    HcclDataType type;

    tutti_engine *engine;
    uint64_t ticket;
    size_t bytes, done;
    bool bypass_cache;
    tutti_stall stall;
    tutti_time traced_since;
} tutti_transfer;

extern const tutti_task_kind tutti_transfer_kind;

/* Gives a task whose first five members are set its place in line. It must then go to a stream. */
void tutti_transfer_issue(tutti_engine *engine, tutti_transfer *task);

#endif
