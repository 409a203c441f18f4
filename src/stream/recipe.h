/* recipe.h - what a call leaves in a graph: enough to make its task anew for each replay.
 *
 * A task is used up by running, and some take a place in a line when they are made. A recipe is a
 * struct of up to TUTTI_TASK_BYTES that never changes.
 */
#ifndef TUTTI_STREAM_RECIPE_H
#define TUTTI_STREAM_RECIPE_H

#include "stream/stream.h"

#include <stdalign.h>
#include <string.h>

typedef struct tutti_issued {
    const tutti_task_kind *kind; /* NULL if there is nothing to run */
    tutti_stream *stream;        /* that will run it */
    bool on_aicpu;
    alignas(max_align_t) char task[TUTTI_TASK_BYTES];
} tutti_issued;

/* All but the name may be NULL. */
typedef struct tutti_recipe_kind {
    const char *name;
    const tutti_task_kind *task;

    /* Is asked of all of a graph's recipes before any is issued, as that cannot be undone. */
    tutti_status (*check)(const void *recipe);

    /* Finishes a task that starts as a copy of the recipe. A failure leaves nothing to cancel. */
    tutti_status (*issue)(const void *recipe, tutti_issued *issued);

    /* For when a graph takes the recipe, and when it lets go. */
    void (*hold)(const void *recipe);
    void (*release)(const void *recipe);
} tutti_recipe_kind;

typedef struct tutti_task_recipe {
    const tutti_recipe_kind *kind;
    const void *data;
    size_t bytes;
} tutti_task_recipe;

#define TUTTI_RECIPE(kind, data) ((tutti_task_recipe){&(kind), &(data), sizeof(data)})

static inline tutti_status tutti_recipe_issue(tutti_task_recipe recipe, tutti_stream *stream,
                                              tutti_issued *issued)
{
    issued->kind = recipe.kind->task;
    issued->stream = stream;
    issued->on_aicpu = false;
    memcpy(issued->task, recipe.data, recipe.bytes);
    return recipe.kind->issue ? recipe.kind->issue(recipe.data, issued) : TUTTI_OK;
}

#endif
