#include "stream/event.h"

#include "base/pool.h"

#include <stdlib.h>

typedef struct mark {
    atomic_uint references;
    _Atomic tutti_mark_state state; /* what follows may be read once it is no longer pending */
    tutti_time time;
    tutti_failure failure;
} mark;

struct tutti_event {
    tutti_pooled pooled;
    atomic_uint references; /* the handle, each queued wait or reset, and each recipe */
    atomic_uint waits;
    mark *latest;
    tutti_capture_point captured;
};

static void disown_marks(void);
static tutti_pool events = TUTTI_POOL(tutti_event, "events", disown_marks);
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for the last two of every event */

/* ---- Marks and their owners ---- */

/* A forked child runs none of the records and waits that its parent has queued. An event that has
 * no handle may still serve a graph. */
static void disown_marks(void)
{
    pthread_mutex_init(&lock, NULL);
    pthread_mutex_init(&events.lock, NULL);
    for (uint32_t i = 0; i < events.count; i++) {
        tutti_event *event = (tutti_event *)events.objects[i];

        event->waits = 0;
        if (event->latest && event->latest->state == TUTTI_MARK_PENDING)
            event->latest->state = TUTTI_MARK_DISCARDED;
    }
}

static void drop_mark(mark *dropped)
{
    if (dropped && --dropped->references == 0)
        free(dropped);
}

static mark *take_mark(tutti_event *event)
{
    pthread_mutex_lock(&lock);
    mark *taken = event->latest;
    if (taken)
        taken->references++;
    pthread_mutex_unlock(&lock);
    return taken;
}

/* The caller's reference passes to the event. */
static void replace_mark(tutti_event *event, mark *latest)
{
    pthread_mutex_lock(&lock);
    mark *replaced = event->latest;
    event->latest = latest;
    event->captured.graph = NULL;
    pthread_mutex_unlock(&lock);
    drop_mark(replaced);
}

static void drop_event(tutti_event *event)
{
    if (--event->references > 0)
        return;
    replace_mark(event, NULL);
    tutti_pool_give_back(&events, &event->pooled);
}

static bool is_settled(const void *subject)
{
    const mark *awaited = subject;
    return awaited->state != TUTTI_MARK_PENDING;
}

static tutti_status fail_discarded(void)
{
    return tutti_fail(TUTTI_EVENT_DISCARDED,
                      "the event's stream was aborted, stopped or destroyed before it got to the "
                      "event, or the process has forked; record the event again");
}

tutti_status tutti_event_create(void **handle)
{
    tutti_event *event = tutti_pool_take(&events);
    if (!event)
        return HCCL_E_OOM;
    event->references = 1;
    *handle = tutti_pool_publish(&event->pooled);
    return TUTTI_OK;
}

bool tutti_event_destroy(const void *handle)
{
    tutti_event *event = tutti_event_find(handle);
    if (!event || !tutti_pool_revoke(&event->pooled, handle))
        return false;
    drop_event(event);
    return true;
}

tutti_event *tutti_event_find(const void *handle)
{
    return tutti_pool_find(&events, handle);
}

/* ---- Recipes ---- */

typedef struct event_recipe {
    tutti_event *event;
    tutti_time timeout; /* of a wait */
} event_recipe;

static tutti_event *event_of(const void *recipe)
{
    return ((const event_recipe *)recipe)->event;
}

static void hold(const void *recipe)
{
    event_of(recipe)->references++;
}

static void release(const void *recipe)
{
    drop_event(event_of(recipe));
}

/* ---- Recording ---- */

typedef struct record_task {
    mark *mark;
    const tutti_stream *stream;
} record_task;

static void settle(const record_task *record, tutti_mark_state state)
{
    const tutti_failure *failure = tutti_stream_failure(record->stream);

    if (failure)
        record->mark->failure = *failure;
    record->mark->time = tutti_clock_read(CLOCK_BOOTTIME);
    record->mark->state = state;
    drop_mark(record->mark);
}

static tutti_progress advance_record(void *task, tutti_status *status)
{
    (void)status;
    settle(task, TUTTI_MARK_REACHED);
    return TUTTI_FINISHED;
}

static void cancel_record(void *task)
{
    settle(task, TUTTI_MARK_DISCARDED);
}

static tutti_status issue_record(const void *recipe, tutti_issued *issued)
{
    const record_task record = {.mark = malloc(sizeof(mark)), .stream = issued->stream};
    if (!record.mark)
        return tutti_fail_memory("the record of an event");

    *record.mark = (mark){.references = 2, .state = TUTTI_MARK_PENDING}; /* task and event */
    replace_mark(event_of(recipe), record.mark);
    memcpy(issued->task, &record, sizeof record);
    return TUTTI_OK;
}

tutti_status tutti_event_record(tutti_event *event, tutti_stream *stream)
{
    static const tutti_task_kind task = {advance_record, cancel_record};
    static const tutti_recipe_kind kind = {"event record", &task, NULL,
                                           issue_record,   hold,  release};
    const event_recipe record = {.event = event};
    const tutti_status status = tutti_queue_or_capture(stream, TUTTI_RECIPE(kind, record));
    tutti_capture_info capture;

    if (status == TUTTI_OK && tutti_capture_describe(stream, &capture)) {
        pthread_mutex_lock(&lock);
        event->captured = capture.tail;
        pthread_mutex_unlock(&lock);
    }
    return status;
}

bool tutti_event_is_captured(tutti_event *event, tutti_capture_point *point)
{
    pthread_mutex_lock(&lock);
    *point = event->captured;
    pthread_mutex_unlock(&lock);
    return point->graph && tutti_capture_is_open(point->graph);
}

/* ---- Resetting ---- */

typedef struct reset_task {
    tutti_event *event;
    mark *mark;
} reset_task;

static void end_reset(void *task)
{
    const reset_task *reset = task;
    drop_mark(reset->mark);
    drop_event(reset->event);
}

static tutti_progress advance_reset(void *task, tutti_status *status)
{
    const reset_task *reset = task;

    (void)status;
    pthread_mutex_lock(&lock);
    if (reset->mark && reset->event->latest == reset->mark) {
        reset->event->latest = NULL;
        reset->mark->references--; /* never the last: the task has one */
    }
    pthread_mutex_unlock(&lock);
    end_reset(task);
    return TUTTI_FINISHED;
}

static tutti_status issue_reset(const void *recipe, tutti_issued *issued)
{
    const reset_task reset = {.event = event_of(recipe), .mark = take_mark(event_of(recipe))};

    hold(recipe);
    memcpy(issued->task, &reset, sizeof reset);
    return TUTTI_OK;
}

tutti_status tutti_event_reset(tutti_event *event, tutti_stream *stream)
{
    static const tutti_task_kind task = {advance_reset, end_reset};
    static const tutti_recipe_kind kind = {"event reset", &task, NULL, issue_reset, hold, release};
    const event_recipe reset = {.event = event};

    return tutti_queue_or_capture(stream, TUTTI_RECIPE(kind, reset));
}

/* ---- Waiting ---- */

typedef struct wait_task {
    tutti_event *event;
    mark *mark;
    tutti_time timeout, deadline; /* the deadline is 0 before the first turn */
} wait_task;

static void end_wait(void *task)
{
    const wait_task *wait = task;
    wait->event->waits--;
    drop_mark(wait->mark);
    drop_event(wait->event);
}

static bool is_in_time(wait_task *wait)
{
    if (!wait->deadline)
        wait->deadline = tutti_deadline(wait->timeout);
    return wait->deadline == TUTTI_FOREVER || tutti_now() < wait->deadline;
}

static tutti_progress advance_wait(void *task, tutti_status *status)
{
    wait_task *wait = task;
    const tutti_mark_state state = wait->mark ? wait->mark->state : TUTTI_MARK_NONE;

    if (state == TUTTI_MARK_PENDING && is_in_time(wait))
        return TUTTI_STALLED;
    if (state == TUTTI_MARK_PENDING)
        *status = tutti_fail(TUTTI_EVENT_TIMED_OUT,
                             "a stream waited %g s for an event in vain; see what holds up the "
                             "event's stream, or allow more time",
                             tutti_seconds(wait->timeout));
    else if (state == TUTTI_MARK_DISCARDED)
        *status = fail_discarded();
    end_wait(wait);
    return TUTTI_FINISHED;
}

static tutti_status issue_wait(const void *recipe, tutti_issued *issued)
{
    const event_recipe *r = recipe;
    const wait_task wait = {.event = r->event, .mark = take_mark(r->event), .timeout = r->timeout};

    hold(recipe);
    r->event->waits++;
    memcpy(issued->task, &wait, sizeof wait);
    return TUTTI_OK;
}

tutti_status tutti_event_hold(tutti_event *event, tutti_stream *stream, tutti_time timeout)
{
    static const tutti_task_kind task = {advance_wait, end_wait};
    static const tutti_recipe_kind kind = {"event wait", &task, NULL, issue_wait, hold, release};
    const event_recipe wait = {event, timeout};

    return tutti_queue_or_capture(stream, TUTTI_RECIPE(kind, wait));
}

bool tutti_event_holds_a_stream(const tutti_event *event)
{
    return event->waits > 0;
}

static tutti_status outcome(const mark *settled)
{
    if (settled->failure.status != TUTTI_OK)
        return tutti_failure_raise(&settled->failure);
    return settled->state == TUTTI_MARK_DISCARDED ? fail_discarded() : TUTTI_OK;
}

bool tutti_event_wait(tutti_event *event, tutti_time deadline, tutti_status *status)
{
    mark *awaited = take_mark(event);
    const bool in_time = !awaited || tutti_streams_wait(is_settled, awaited, deadline);

    *status = awaited && in_time ? outcome(awaited) : TUTTI_OK;
    drop_mark(awaited);
    return in_time;
}

tutti_mark_state tutti_event_state(tutti_event *event, tutti_time *time)
{
    mark *latest = take_mark(event);
    const tutti_mark_state state = latest ? latest->state : TUTTI_MARK_NONE;

    if (state == TUTTI_MARK_REACHED && time)
        *time = latest->time;
    drop_mark(latest);
    return state;
}
