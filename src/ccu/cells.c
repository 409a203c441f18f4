#include "ccu/cells.h"

#include "ccu/handles.h"

#include <stdlib.h>
#include <string.h>

static tutti_ccu_cells *tags;

tutti_status tutti_ccu_cells_create(uint32_t count, tutti_ccu_cells **result)
{
    tutti_ccu_cells *cells = calloc(1, sizeof *cells + count * sizeof *cells->at);

    if (!cells)
        return tutti_fail_memory("CCU registers");
    cells->users = 1;
    cells->count = count;
    *result = cells;
    return TUTTI_OK;
}

static tutti_status add_tag(int device, const char *tag, tutti_ccu_cells **result)
{
    char *text = strdup(tag);
    const tutti_status status =
        text ? tutti_ccu_cells_create(1, result) : tutti_fail_memory("a CCU tag");

    if (status != TUTTI_OK) {
        free(text);
        return status;
    }
    (*result)->tag = text;
    (*result)->device = device;
    (*result)->next_tag = tags;
    tags = *result;
    return TUTTI_OK;
}

tutti_status tutti_ccu_cells_of_tag(int device, const char *tag, tutti_ccu_cells **result)
{
    tutti_ccu_lock();
    for (tutti_ccu_cells *cells = tags; cells; cells = cells->next_tag) {
        if (cells->device == device && strcmp(cells->tag, tag) == 0) {
            cells->users++;
            *result = cells;
            return tutti_ccu_unlock(TUTTI_OK);
        }
    }
    return tutti_ccu_unlock(add_tag(device, tag, result));
}

void tutti_ccu_cells_release(tutti_ccu_cells *cells)
{
    tutti_ccu_lock();
    if (--cells->users == 0) {
        tutti_ccu_cells **link = &tags;

        while (*link && *link != cells)
            link = &(*link)->next_tag;
        if (*link)
            *link = cells->next_tag;
        free(cells->tag);
        free(cells);
    }
    (void)tutti_ccu_unlock(TUTTI_OK);
}
