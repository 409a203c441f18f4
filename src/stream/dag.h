/* dag.h - the graph of tasks that a capture makes: recipes, and which must wait for which.
 *
 * Its nodes are capture.c's until it is complete. Then they never change, and any thread may call
 * these functions.
 */
#ifndef TUTTI_STREAM_DAG_H
#define TUTTI_STREAM_DAG_H

#include "base/array.h"
#include "base/pool.h"
#include "stream/recipe.h"

#include <stdio.h>

typedef struct tutti_node {
    const tutti_recipe_kind *kind;
    size_t bytes;
    int stream_id; /* of the stream that captured it */
    size_t predecessors;
    TUTTI_ARRAY(size_t) successors;
    alignas(max_align_t) char recipe[TUTTI_TASK_BYTES];
} tutti_node;

typedef struct tutti_farewell {
    void (*function)(void *);
    void *argument;
} tutti_farewell;

typedef struct tutti_dag {
    tutti_pooled pooled;
    atomic_int users;   /* the handle, and whoever holds it */
    atomic_int replays; /* that are queued */
    atomic_bool is_complete;
    int device;

    /* In the order of the calls. Only the first has no predecessor. */
    TUTTI_ARRAY(tutti_node) nodes;

    /* dag.c's own. */
    char *name;
    TUTTI_ARRAY(tutti_farewell) farewells;
    tutti_stream *own_stream;
} tutti_dag;

/* It has a handle, and no node. */
tutti_status tutti_dag_create(int device, tutti_dag **created);

/* False if the handle is not live. Queued replays go on, and the farewells wait for them. */
bool tutti_dag_destroy(const void *handle);

/* NULL if the handle is not live. */
tutti_dag *tutti_dag_hold(const void *handle);
void tutti_dag_release(tutti_dag *dag);

/* Appends a node. The recipe is held; if that was in vain, it is released again. */
tutti_status tutti_dag_add(tutti_dag *dag, tutti_task_recipe recipe, int stream_id, size_t *node);
tutti_status tutti_dag_link(tutti_dag *dag, size_t earlier, size_t later);

tutti_status tutti_dag_add_farewell(tutti_dag *dag, tutti_farewell farewell);

/* A stream for replays that were given none. It goes with the graph, and so do its tasks. */
tutti_status tutti_dag_own_stream(tutti_dag *dag, tutti_stream **stream);

tutti_status tutti_dag_set_name(tutti_dag *dag, const char *name);

/* Returns the room that the name needs, and copies it only if there is as much. */
size_t tutti_dag_get_name(const tutti_dag *dag, char *name, size_t room);

/* Writes a complete graph as JSON. False, with errno set, if that failed. */
bool tutti_dag_print(const tutti_dag *dag, FILE *out);

#endif
