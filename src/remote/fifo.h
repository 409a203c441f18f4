/* fifo.h - a queue that grows. Items are numbered from 0 as they come. A zeroed one is empty, and
 * free(fifo.items) ends it. */
#ifndef TUTTI_REMOTE_FIFO_H
#define TUTTI_REMOTE_FIFO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct tutti_fifo {
    char *items;
    size_t item_bytes, room;
    uint64_t first, end; /* taking the oldest is first++ */
} tutti_fifo;

/* Appends a copy, which may move the items. All have one size. False if memory ran out. */
bool tutti_fifo_push(tutti_fifo *fifo, const void *item, size_t bytes);

static inline void *tutti_fifo_at(const tutti_fifo *fifo, uint64_t number)
{
    return fifo->items + (number & (fifo->room - 1)) * fifo->item_bytes;
}

static inline uint64_t tutti_fifo_count(const tutti_fifo *fifo)
{
    return fifo->end - fifo->first;
}

#endif
