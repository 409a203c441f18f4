#include "stream/dag.h"

#include <jansson.h>
#include <stdlib.h>

static void disown_replays(void);
static tutti_pool dags = TUTTI_POOL(tutti_dag, "graphs", disown_replays);

/* To hold a graph by its handle, and for the members that are this file's own. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Those that are queued at a fork never end in the child. */
static void disown_replays(void)
{
    pthread_mutex_init(&lock, NULL);
    pthread_mutex_init(&dags.lock, NULL);
    for (tutti_dag *dag = NULL; (dag = tutti_pool_next(&dags, dag ? &dag->pooled : NULL));)
        dag->replays = 0;
}

tutti_status tutti_dag_create(int device, tutti_dag **created)
{
    tutti_dag *dag = tutti_pool_take(&dags);
    if (!dag)
        return HCCL_E_OOM;

    dag->users = 1;
    dag->is_complete = false;
    dag->device = device;
    tutti_pool_publish(&dag->pooled);
    *created = dag;
    return TUTTI_OK;
}

tutti_dag *tutti_dag_hold(const void *handle)
{
    pthread_mutex_lock(&lock);
    tutti_dag *dag = tutti_pool_find(&dags, handle);
    if (dag)
        dag->users++;
    pthread_mutex_unlock(&lock);
    return dag;
}

void tutti_dag_release(tutti_dag *dag)
{
    if (--dag->users > 0)
        return;
    for (size_t i = 0; i < dag->nodes.count; i++) {
        const tutti_node *node = &dag->nodes.at[i];
        if (node->kind->release)
            node->kind->release(node->recipe);
        free(node->successors.at);
    }
    free(dag->nodes.at);
    free(dag->farewells.at);
    free(dag->name);
    memset(&dag->nodes, 0, sizeof dag->nodes);
    memset(&dag->farewells, 0, sizeof dag->farewells);
    dag->name = NULL;
    dag->own_stream = NULL;
    tutti_pool_give_back(&dags, &dag->pooled);
}

static bool has_no_replay(const void *dag)
{
    return ((const tutti_dag *)dag)->replays == 0;
}

bool tutti_dag_destroy(const void *handle)
{
    pthread_mutex_lock(&lock);
    tutti_dag *dag = tutti_pool_find(&dags, handle);
    if (dag)
        tutti_pool_revoke(&dag->pooled, handle);
    pthread_mutex_unlock(&lock);
    if (!dag)
        return false;

    tutti_stream *own = dag->own_stream;
    if (own && tutti_stream_revoke(own, tutti_stream_handle(own)))
        tutti_stream_destroy(own);
    if (dag->farewells.count) /* they free what a replay uses */
        tutti_streams_wait(has_no_replay, dag, TUTTI_FOREVER);
    for (size_t i = 0; i < dag->farewells.count; i++)
        dag->farewells.at[i].function(dag->farewells.at[i].argument);
    tutti_dag_release(dag);
    return true;
}

/* ---- Nodes ---- */

#define fail_memory() tutti_fail_memory("one more task in the graph")

tutti_status tutti_dag_add(tutti_dag *dag, tutti_task_recipe recipe, int stream_id, size_t *node)
{
    tutti_node added = {.kind = recipe.kind, .bytes = recipe.bytes, .stream_id = stream_id};

    memcpy(added.recipe, recipe.data, recipe.bytes);
    if (recipe.kind->hold)
        recipe.kind->hold(recipe.data);
    *node = dag->nodes.count;
    if (tutti_array_push(&dag->nodes, added))
        return TUTTI_OK;
    if (recipe.kind->release)
        recipe.kind->release(recipe.data);
    return fail_memory();
}

tutti_status tutti_dag_link(tutti_dag *dag, size_t earlier, size_t later)
{
    if (!tutti_array_push(&dag->nodes.at[earlier].successors, later))
        return fail_memory();
    dag->nodes.at[later].predecessors++;
    return TUTTI_OK;
}

/* ---- What the program adds ---- */

tutti_status tutti_dag_add_farewell(tutti_dag *dag, tutti_farewell farewell)
{
    pthread_mutex_lock(&lock);
    const bool has_room = tutti_array_push(&dag->farewells, farewell);
    pthread_mutex_unlock(&lock);
    return has_room ? TUTTI_OK : tutti_fail_memory("a callback of the graph");
}

tutti_status tutti_dag_own_stream(tutti_dag *dag, tutti_stream **stream)
{
    pthread_mutex_lock(&lock);
    const tutti_status status =
        dag->own_stream ? TUTTI_OK : tutti_stream_create(dag->device, &dag->own_stream);
    *stream = dag->own_stream;
    pthread_mutex_unlock(&lock);
    return status;
}

tutti_status tutti_dag_set_name(tutti_dag *dag, const char *name)
{
    char *copy = strdup(name);
    if (!copy)
        return tutti_fail_memory("the name of the graph");

    pthread_mutex_lock(&lock);
    free(dag->name);
    dag->name = copy;
    pthread_mutex_unlock(&lock);
    return TUTTI_OK;
}

size_t tutti_dag_get_name(const tutti_dag *dag, char *name, size_t room)
{
    pthread_mutex_lock(&lock);
    const char *own = dag->name ? dag->name : "";
    const size_t needed = strlen(own) + 1;
    if (needed <= room)
        memcpy(name, own, needed);
    pthread_mutex_unlock(&lock);
    return needed;
}

/* ---- Printing. Jansson passes a lack of memory on as NULL. ---- */

static json_t *append(json_t *list, json_t *item)
{
    if (json_array_append_new(list, item) == 0)
        return list;
    json_decref(list);
    return NULL;
}

static json_t *describe(const tutti_node *node, size_t id)
{
    json_t *next = json_array();

    for (size_t i = 0; i < node->successors.count; i++)
        next = append(next, json_integer((json_int_t)node->successors.at[i]));
    return json_pack("{sI ss si so}", "id", (json_int_t)id, "task", node->kind->name, "stream",
                     node->stream_id, "next", next);
}

bool tutti_dag_print(const tutti_dag *dag, FILE *out)
{
    json_t *nodes = json_array();

    for (size_t i = 0; i < dag->nodes.count; i++)
        nodes = append(nodes, describe(&dag->nodes.at[i], i));
    pthread_mutex_lock(&lock);
    json_t *name = json_string(dag->name ? dag->name : ""); /* NULL unless it is UTF-8 */
    pthread_mutex_unlock(&lock);

    json_t *document = json_pack("{so? so}", "name", name, "nodes", nodes);
    const bool is_written = json_dumpf(document, out, JSON_INDENT(2)) == 0;
    json_decref(document);
    return is_written && fputc('\n', out) != EOF;
}
