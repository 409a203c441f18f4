#include "remote/fifo.h"

#include <stdlib.h>
#include <string.h>

static bool grow(tutti_fifo *fifo, size_t item_bytes)
{
    tutti_fifo larger = *fifo;

    larger.item_bytes = item_bytes;
    larger.room = fifo->room ? 2 * fifo->room : 4;
    larger.items = reallocarray(NULL, larger.room, item_bytes);
    if (!larger.items)
        return false;
    for (uint64_t n = fifo->first; n < fifo->end; n++)
        memcpy(tutti_fifo_at(&larger, n), tutti_fifo_at(fifo, n), item_bytes);
    free(fifo->items);
    *fifo = larger;
    return true;
}

bool tutti_fifo_push(tutti_fifo *fifo, const void *item, size_t bytes)
{
    if (tutti_fifo_count(fifo) == fifo->room && !grow(fifo, bytes))
        return false;
    memcpy(tutti_fifo_at(fifo, fifo->end++), item, bytes);
    return true;
}
