#include "stream/notify.h"

#include "base/pool.h"
#include "base/wait.h"
#include "stream/capture.h"
#include "stream/event.h"

#include <stdlib.h>

struct tutti_notify {
    tutti_pooled pooled;
    atomic_int users;
    atomic_bool is_set;
    tutti_failure *_Atomic news;
};

static void unlock_in_child(void);
static tutti_pool notifies = TUTTI_POOL(tutti_notify, "notifies", unlock_in_child);

static void unlock_in_child(void)
{
    pthread_mutex_init(&notifies.lock, NULL);
}

tutti_status tutti_notify_create(tutti_notify **created)
{
    tutti_notify *notify = tutti_pool_take(&notifies);
    if (!notify)
        return HCCL_E_OOM;

    notify->users = 1;
    notify->is_set = false;
    *created = notify;
    return TUTTI_OK;
}

void tutti_notify_hold(tutti_notify *notify)
{
    atomic_fetch_add_explicit(&notify->users, 1, memory_order_relaxed);
}

void tutti_notify_release(tutti_notify *notify)
{
    if (atomic_fetch_sub_explicit(&notify->users, 1, memory_order_acq_rel) > 1)
        return;
    free(atomic_exchange(&notify->news, NULL));
    tutti_pool_give_back(&notifies, &notify->pooled);
}

void tutti_notify_set(tutti_notify *notify, tutti_failure *news)
{
    if (news)
        free(atomic_exchange(&notify->news, news));
    atomic_store_explicit(&notify->is_set, true, memory_order_release);
    tutti_wake();
}

bool tutti_notify_take(tutti_notify *notify, tutti_status *status)
{
    if (!notify->is_set || !atomic_exchange(&notify->is_set, false))
        return false;

    tutti_failure *news = notify->news ? atomic_exchange(&notify->news, NULL) : NULL;
    if (news)
        *status = tutti_failure_raise(news);
    free(news);
    return true;
}

/* ---- Those of ACL ---- */

void *tutti_notify_publish(tutti_notify *notify)
{
    return tutti_pool_publish(&notify->pooled);
}

bool tutti_notify_destroy(const void *handle)
{
    tutti_notify *notify = tutti_notify_find(handle);

    if (!notify || !tutti_pool_revoke(&notify->pooled, handle))
        return false;
    tutti_notify_release(notify);
    return true;
}

tutti_notify *tutti_notify_find(const void *handle)
{
    return tutti_pool_find(&notifies, handle);
}

tutti_notify *tutti_notify_with_id(uint64_t id)
{
    if (!id || id > notifies.count)
        return NULL;
    return tutti_notify_find(tutti_pool_handle(notifies.objects[id - 1]));
}

uint32_t tutti_notify_id(const tutti_notify *notify)
{
    return notify->pooled.index + 1;
}

typedef struct notify_task {
    tutti_notify *notify;
    tutti_time timeout, deadline; /* the latter is 0 until the wait has begun */
} notify_task;

static void end_task(void *task)
{
    tutti_notify_release(((notify_task *)task)->notify);
}

static tutti_progress advance_record(void *task, tutti_status *status)
{
    (void)status;
    tutti_notify_set(((notify_task *)task)->notify, NULL);
    end_task(task);
    return TUTTI_FINISHED;
}

static tutti_progress advance_wait(void *task, tutti_status *status)
{
    notify_task *wait = task;

    if (!tutti_notify_take(wait->notify, status)) {
        if (!wait->deadline)
            wait->deadline = tutti_deadline(wait->timeout);
        if (tutti_now() < wait->deadline)
            return TUTTI_STALLED;
        *status = tutti_fail(TUTTI_EVENT_TIMED_OUT,
                             "a stream has waited %g s for the notify with id %u; record that, or "
                             "allow more time",
                             tutti_seconds(wait->timeout), tutti_notify_id(wait->notify));
    }
    end_task(wait);
    return TUTTI_FINISHED;
}

/* A recipe is its task before the first turn. Each of them is a user. */
static void hold(const void *recipe)
{
    tutti_notify_hold(((const notify_task *)recipe)->notify);
}

static void release(const void *recipe)
{
    tutti_notify_release(((const notify_task *)recipe)->notify);
}

static tutti_status issue(const void *recipe, tutti_issued *issued)
{
    (void)issued;
    hold(recipe);
    return TUTTI_OK;
}

tutti_status tutti_notify_queue_record(tutti_notify *notify, tutti_stream *stream)
{
    static const tutti_task_kind task = {advance_record, end_task};
    static const tutti_recipe_kind kind = {"notify record", &task, NULL, issue, hold, release};
    const notify_task record = {.notify = notify};

    return tutti_queue_or_capture(stream, TUTTI_RECIPE(kind, record));
}

tutti_status tutti_notify_queue_wait(tutti_notify *notify, tutti_stream *stream, tutti_time timeout)
{
    static const tutti_task_kind task = {advance_wait, end_task};
    static const tutti_recipe_kind kind = {"notify wait", &task, NULL, issue, hold, release};
    const notify_task wait = {.notify = notify, .timeout = timeout};

    return tutti_queue_or_capture(stream, TUTTI_RECIPE(kind, wait));
}
