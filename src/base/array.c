#include "base/array.h"

#include <stdlib.h>
#include <string.h>

bool tutti_array_grow(void *items_pointer, size_t *room, size_t wanted, size_t item_bytes)
{
    const size_t new_room = TUTTI_MAX(wanted, 2 * *room + 8);
    void *items;

    memcpy(&items, items_pointer, sizeof items);
    items = reallocarray(items, new_room, item_bytes);
    if (!items)
        return false;
    memcpy(items_pointer, &items, sizeof items);
    *room = new_room;
    return true;
}
