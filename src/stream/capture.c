#include "stream/capture.h"

#include "stream/aicpu.h"
#include "stream/dag.h"

#include <stdlib.h>

typedef struct branch {
    tutti_stream *stream;
    size_t tail;
    TUTTI_ARRAY(size_t) loose;
} branch;

typedef struct capture {
    tutti_dag *dag;
    tutti_capture_mode mode;
    pthread_t thread;
    bool has_lost_a_stream;
    TUTTI_ARRAY(branch) branches; /* the origin's is the first */
    struct capture *next;
} capture;

typedef struct place {
    capture *capture;
    branch *branch;
} place;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for the captures, and their nodes */
static capture *captures;
static atomic_int open_count; /* so that a copy takes no lock while there is none */
static _Thread_local tutti_capture_mode own_mode;

static tutti_status unlock(tutti_status status)
{
    pthread_mutex_unlock(&lock);
    return status;
}

static bool find_stream(const tutti_stream *stream, place *found)
{
    for (capture *c = captures; c; c = c->next)
        for (size_t i = 0; i < c->branches.count; i++)
            if (c->branches.at[i].stream == stream) {
                *found = (place){c, &c->branches.at[i]};
                return true;
            }
    return false;
}

static void *graph_of(const capture *c)
{
    return tutti_pool_handle(&c->dag->pooled);
}

static capture *find_graph(const void *graph)
{
    capture *found = captures;
    while (found && graph_of(found) != graph)
        found = found->next;
    return found;
}

static bool is_spoilt(const capture *c)
{
    for (size_t i = 0; i < c->branches.count; i++)
        if (tutti_stream_capture_is_spoilt(c->branches.at[i].stream))
            return true;
    return c->has_lost_a_stream;
}

static tutti_status fail_raced(void)
{
    return tutti_fail(HCCL_E_PARA, "another thread has begun or ended the stream's capture during "
                                   "this call; let one thread at a time use the stream");
}

/* ---- Nodes ---- */

/* One that does nothing but wait for its predecessors. */
static tutti_status add_junction(place p, size_t *node)
{
    static const tutti_recipe_kind kind = {.name = "junction"};

    return tutti_dag_add(p.capture->dag, (tutti_task_recipe){&kind, "", 0},
                         tutti_stream_id(p.branch->stream), node);
}

static tutti_status extend(place p, size_t node)
{
    const size_t tail = p.branch->tail;

    p.branch->tail = node;
    return tutti_dag_link(p.capture->dag, tail, node);
}

static tutti_status spoil_unless_ok(tutti_stream *stream, tutti_status status)
{
    if (status != TUTTI_OK)
        tutti_stream_spoil_capture(stream);
    return status;
}

static tutti_status add(place p, tutti_task_recipe recipe, bool is_loose)
{
    size_t node;
    const tutti_status status =
        tutti_dag_add(p.capture->dag, recipe, tutti_stream_id(p.branch->stream), &node);

    if (status != TUTTI_OK)
        return status;
    if (is_spoilt(p.capture))
        return tutti_fail(TUTTI_CAPTURE_WAS_SPOILT,
                          "the stream's capture has lost a task or a stream; end it with "
                          "aclmdlRICaptureEnd, and capture again");
    if (!is_loose)
        return extend(p, node);
    return tutti_array_push(&p.branch->loose, node)
               ? TUTTI_OK
               : tutti_fail_memory("one more call in the group");
}

tutti_status tutti_capture_add(tutti_stream *stream, tutti_task_recipe recipe, bool is_loose)
{
    place p;

    pthread_mutex_lock(&lock);
    if (find_stream(stream, &p))
        return unlock(spoil_unless_ok(stream, add(p, recipe, is_loose)));
    if (recipe.kind->hold)
        recipe.kind->hold(recipe.data);
    if (recipe.kind->release)
        recipe.kind->release(recipe.data);
    return unlock(fail_raced());
}

static tutti_status gather(place p)
{
    size_t junction;
    tutti_status status = add_junction(p, &junction);

    for (size_t i = 0; status == TUTTI_OK && i < p.branch->loose.count; i++) {
        status = tutti_dag_link(p.capture->dag, p.branch->tail, p.branch->loose.at[i]);
        if (status == TUTTI_OK)
            status = tutti_dag_link(p.capture->dag, p.branch->loose.at[i], junction);
    }
    p.branch->loose.count = 0;
    if (status == TUTTI_OK)
        p.branch->tail = junction;
    return status;
}

tutti_status tutti_capture_gather(tutti_stream *stream)
{
    place p;

    pthread_mutex_lock(&lock);
    if (!find_stream(stream, &p) || !p.branch->loose.count)
        return unlock(TUTTI_OK);
    return unlock(spoil_unless_ok(stream, gather(p)));
}

tutti_status tutti_queue_or_capture(tutti_stream *stream, tutti_task_recipe recipe)
{
    tutti_issued issued;

    if (tutti_stream_is_capturing(stream))
        return tutti_capture_add(stream, recipe, false);
    const tutti_status status = tutti_recipe_issue(recipe, stream, &issued);
    if (status != TUTTI_OK)
        return status;
    return (issued.on_aicpu ? tutti_aicpu_submit : tutti_stream_submit)(
        stream, issued.kind, issued.task, sizeof issued.task);
}

/* ---- Joining ---- */

static tutti_status add_branch(capture *c, tutti_stream *stream, size_t tail, place *added)
{
    if (!tutti_array_push(&c->branches, (branch){.stream = stream, .tail = tail}))
        return tutti_fail_memory("one more stream in the capture");
    *added = (place){c, &c->branches.at[c->branches.count - 1]};
    tutti_stream_set_capturing(stream, true);
    return TUTTI_OK;
}

static tutti_status follow(tutti_stream *stream, tutti_capture_point point)
{
    capture *c = find_graph(point.graph);
    place p;
    size_t junction;
    const bool is_new = !find_stream(stream, &p);

    if (!c || (!is_new && p.capture != c))
        return fail_raced();
    tutti_status status = is_new ? add_branch(c, stream, point.node, &p) : TUTTI_OK;
    if (status == TUTTI_OK)
        status = add_junction(p, &junction);
    if (status == TUTTI_OK && p.branch->tail != point.node)
        status = tutti_dag_link(c->dag, point.node, junction);
    return status == TUTTI_OK ? extend(p, junction) : status;
}

tutti_status tutti_capture_follow(tutti_stream *stream, tutti_capture_point point)
{
    pthread_mutex_lock(&lock);
    return unlock(spoil_unless_ok(stream, follow(stream, point)));
}

/* ---- Beginning and ending ---- */

static void free_capture(capture *c)
{
    for (size_t i = 0; i < c->branches.count; i++) {
        tutti_stream_set_capturing(c->branches.at[i].stream, false);
        free(c->branches.at[i].loose.at);
    }
    free(c->branches.at);
    free(c);
}

static tutti_status begin(tutti_stream *origin, tutti_capture_mode mode, tutti_dag *dag)
{
    place p;

    if (find_stream(origin, &p))
        return fail_raced();
    capture *c = malloc(sizeof *c);
    if (!c)
        return tutti_fail_memory("a capture");

    *c = (capture){.dag = dag, .mode = mode, .thread = pthread_self(), .next = captures};
    tutti_status status = add_branch(c, origin, 0, &p);
    if (status == TUTTI_OK)
        status = add_junction(p, &p.branch->tail);
    if (status != TUTTI_OK) {
        free_capture(c);
        return status;
    }
    captures = c;
    open_count++;
    return TUTTI_OK;
}

tutti_status tutti_capture_begin(tutti_stream *origin, tutti_capture_mode mode)
{
    tutti_dag *dag;
    tutti_status status = tutti_dag_create(tutti_stream_owner(origin), &dag);
    if (status != TUTTI_OK)
        return status;

    pthread_mutex_lock(&lock);
    status = unlock(begin(origin, mode, dag));
    if (status != TUTTI_OK)
        tutti_dag_destroy(tutti_pool_handle(&dag->pooled));
    return status;
}

/* Where only the origin's tail has no successor, everything leads there. */
static tutti_capture_outcome judge(const capture *c)
{
    if (is_spoilt(c))
        return TUTTI_CAPTURE_LOST_TASK;
    for (size_t i = 0; i < c->branches.count; i++)
        if (c->branches.at[i].loose.count)
            return TUTTI_CAPTURE_IN_GROUP;
    for (size_t i = 1; i < c->branches.count; i++)
        if (!c->dag->nodes.at[c->branches.at[i].tail].successors.count)
            return TUTTI_CAPTURE_UNJOINED;
    return TUTTI_CAPTURE_SOUND;
}

static tutti_capture_outcome end(capture *c, void **graph)
{
    const tutti_capture_outcome outcome = judge(c);
    capture **link = &captures;

    while (*link != c)
        link = &(*link)->next;
    *link = c->next;
    open_count--;
    c->dag->is_complete = outcome == TUTTI_CAPTURE_SOUND;
    *graph = graph_of(c);
    free_capture(c);
    return outcome;
}

tutti_capture_outcome tutti_capture_end(const tutti_stream *origin, void **graph)
{
    void *made = NULL;
    place p;

    pthread_mutex_lock(&lock);
    const tutti_capture_outcome outcome =
        find_stream(origin, &p) ? end(p.capture, &made) : TUTTI_CAPTURE_MISSING;
    pthread_mutex_unlock(&lock);

    if (outcome == TUTTI_CAPTURE_SOUND)
        *graph = made;
    else
        tutti_dag_destroy(made);
    return outcome;
}

/* A stream that has rejoined takes nothing with it. */
static void remove_branch(place p)
{
    capture *c = p.capture;

    c->has_lost_a_stream =
        is_spoilt(c) || p.branch->loose.count || !c->dag->nodes.at[p.branch->tail].successors.count;
    tutti_stream_set_capturing(p.branch->stream, false);
    free(p.branch->loose.at);
    *p.branch = c->branches.at[--c->branches.count];
}

void tutti_capture_leave(tutti_stream *stream)
{
    void *dropped = NULL;
    place p;

    pthread_mutex_lock(&lock);
    const bool is_capturing = find_stream(stream, &p);
    if (is_capturing && p.branch == p.capture->branches.at)
        end(p.capture, &dropped);
    else if (is_capturing)
        remove_branch(p);
    pthread_mutex_unlock(&lock);
    tutti_dag_destroy(dropped);
}

/* ---- Questions ---- */

bool tutti_capture_describe(const tutti_stream *stream, tutti_capture_info *info)
{
    place p;

    if (!tutti_stream_is_capturing(stream))
        return false;
    pthread_mutex_lock(&lock);
    const bool is_found = find_stream(stream, &p);
    if (is_found)
        *info = (tutti_capture_info){
            .tail = {graph_of(p.capture), p.branch->tail},
            .mode = p.capture->mode,
            .is_origin = p.branch == p.capture->branches.at,
            .is_callers = pthread_equal(p.capture->thread, pthread_self()),
            .is_spoilt = is_spoilt(p.capture),
        };
    pthread_mutex_unlock(&lock);
    return is_found;
}

bool tutti_capture_is_open(const void *graph)
{
    pthread_mutex_lock(&lock);
    const bool is_open = find_graph(graph) != NULL;
    pthread_mutex_unlock(&lock);
    return is_open;
}

static bool bans_copies(const capture *c)
{
    if (pthread_equal(c->thread, pthread_self()))
        return c->mode != TUTTI_CAPTURE_RELAXED;
    return c->mode == TUTTI_CAPTURE_GLOBAL && own_mode == TUTTI_CAPTURE_GLOBAL;
}

bool tutti_capture_bans_copies(void)
{
    bool bans = false;

    if (!open_count || own_mode == TUTTI_CAPTURE_RELAXED)
        return false;
    pthread_mutex_lock(&lock);
    for (const capture *c = captures; c; c = c->next)
        bans |= bans_copies(c);
    pthread_mutex_unlock(&lock);
    return bans;
}

tutti_capture_mode tutti_capture_exchange_mode(tutti_capture_mode mode)
{
    const tutti_capture_mode before = own_mode;

    own_mode = mode;
    return before;
}
