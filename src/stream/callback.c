#include "stream/callback.h"

#include "base/array.h"
#include "base/thread.h"
#include "base/wait.h"
#include "stream/capture.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <unistd.h>

/* Starting a thread takes far longer than most functions, so one stays a while for the next. */
#define LINGERING (100 * TUTTI_MILLISECOND)

/* A thread usually starts to serve just before it is subscribed. */
#define GRACE TUTTI_SECOND

typedef enum call_state { POSTED, RUNNING, RETURNED, DROPPED } call_state;

typedef struct call {
    tutti_callback callback;
    const void *stream; /* its handle */
    uint64_t thread;
    _Atomic call_state state;
    bool is_awaited; /* by its task, which then frees it */
    TAILQ_ENTRY(call) link;
} call;

typedef struct mailbox {
    TAILQ_HEAD(, call) calls;
    size_t count;
    pthread_cond_t changed;
} mailbox;

#define EMPTY_MAILBOX(box)                                               \
    {                                                                    \
        TAILQ_HEAD_INITIALIZER((box).calls), 0, PTHREAD_COND_INITIALIZER \
    }

typedef struct subscription {
    const void *stream; /* its handle */
    uint64_t thread;
    bool has_ended; /* the thread, which programs often join before they unsubscribe it */
} subscription;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* for the calls, and all four below */
static mailbox for_helpers = EMPTY_MAILBOX(for_helpers);
static mailbox for_subscribers = EMPTY_MAILBOX(for_subscribers);
static size_t idle_helpers;
static TUTTI_ARRAY(subscription) subscriptions;

static _Thread_local bool is_holding;

static pthread_key_t server_key; /* set in each thread that has served, to learn of its end */
static void retire(void *unused);

/* A forked child has none of the threads. */
static void forget_in_child(void)
{
    pthread_mutex_init(&mutex, NULL);
    for_helpers = (mailbox)EMPTY_MAILBOX(for_helpers);
    for_subscribers = (mailbox)EMPTY_MAILBOX(for_subscribers);
    idle_helpers = subscriptions.count = 0;
}

static void set_up(void)
{
    pthread_key_create(&server_key, retire);
    pthread_atfork(NULL, NULL, forget_in_child);
}

static void lock(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, set_up);
    pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

/* ---- Calls. The lock is held. ---- */

static mailbox *mailbox_for(const call *c)
{
    return c->callback.is_for_subscriber ? &for_subscribers : &for_helpers;
}

static void take_out(call *c, call_state state)
{
    TAILQ_REMOVE(&mailbox_for(c)->calls, c, link);
    mailbox_for(c)->count--;
    c->state = state;
}

static void conclude(call *c)
{
    if (c->is_awaited)
        tutti_wake();
    else
        free(c);
}

static void run(call *c)
{
    const bool was_holding = is_holding;

    take_out(c, RUNNING);
    unlock();
    is_holding |= c->callback.holds;
    c->callback.function(c->callback.argument);
    is_holding = was_holding;
    lock();
    c->state = RETURNED;
    conclude(c);
}

/* False after the deadline. */
static bool await_change(mailbox *box, tutti_time deadline)
{
    const struct timespec until = tutti_timespec(deadline);
    return pthread_cond_clockwait(&box->changed, &mutex, CLOCK_MONOTONIC, &until) == 0;
}

bool tutti_callback_holds_a_stream(void)
{
    return is_holding;
}

/* ---- The library's threads: one for each running function, so none waits for another. ---- */

static void *help(void *unused)
{
    lock();
    for (bool in_time = true; in_time || for_helpers.count;) {
        if (for_helpers.count) {
            run(TAILQ_FIRST(&for_helpers.calls));
            in_time = true;
        } else {
            idle_helpers++;
            in_time = await_change(&for_helpers, tutti_deadline(LINGERING));
            idle_helpers--;
        }
    }
    unlock();
    return unused;
}

static tutti_status find_helper(void)
{
    if (idle_helpers <= for_helpers.count)
        return tutti_thread_start("tutti-callback", help, NULL);
    pthread_cond_signal(&for_helpers.changed);
    return TUTTI_OK;
}

/* ---- Subscribers ---- */

static subscription *subscription_to(const void *stream)
{
    for (size_t i = 0; i < subscriptions.count; i++)
        if (subscriptions.at[i].stream == stream)
            return &subscriptions.at[i];
    return NULL;
}

uint64_t tutti_subscriber_of(const void *stream)
{
    lock();
    const subscription *found = subscription_to(stream);
    const uint64_t thread = found ? found->thread : 0;
    unlock();
    return thread;
}

tutti_status tutti_subscribe(const void *stream, uint64_t thread)
{
    tutti_status status = TUTTI_OK;

    lock();
    subscription *found = subscription_to(stream);
    if (found && found->has_ended)
        *found = (subscription){stream, thread, false};
    else if (found)
        status = HCCL_E_AGAIN;
    else if (!tutti_array_push(&subscriptions, (subscription){stream, thread, false}))
        status = tutti_fail_memory("a subscription");
    pthread_cond_broadcast(&for_subscribers.changed);
    unlock();
    return status;
}

static void drop_calls_of(const void *stream)
{
    for (call *c = TAILQ_FIRST(&for_subscribers.calls), *next; c; c = next) {
        next = TAILQ_NEXT(c, link);
        if (c->stream != stream)
            continue;
        take_out(c, DROPPED);
        conclude(c);
    }
}

void tutti_unsubscribe(const void *stream)
{
    lock();
    subscription *found = subscription_to(stream);
    if (found)
        *found = subscriptions.at[--subscriptions.count];
    drop_calls_of(stream);
    pthread_cond_broadcast(&for_subscribers.changed);
    unlock();
}

static tutti_status fail_unserved(void)
{
    return tutti_fail(TUTTI_NO_SUBSCRIBER,
                      "a callback found no thread subscribed to its stream; keep one running, and "
                      "subscribed with aclrtSubscribeReport, until the stream is synchronized");
}

static tutti_status find_subscriber(call *c)
{
    const subscription *found = subscription_to(c->stream);
    if (!found || found->has_ended)
        return fail_unserved();
    c->thread = found->thread;
    pthread_cond_broadcast(&for_subscribers.changed);
    return TUTTI_OK;
}

static bool is_caller(uint64_t thread)
{
    return thread == (uint64_t)pthread_self() || thread == (uint64_t)gettid();
}

static bool is_subscribed(void)
{
    for (size_t i = 0; i < subscriptions.count; i++)
        if (is_caller(subscriptions.at[i].thread) && !subscriptions.at[i].has_ended)
            return true;
    return false;
}

static void retire(void *unused)
{
    (void)unused;
    lock();
    for (size_t i = 0; i < subscriptions.count; i++)
        if (is_caller(subscriptions.at[i].thread)) {
            subscriptions.at[i].has_ended = true;
            drop_calls_of(subscriptions.at[i].stream);
        }
    unlock();
}

static call *oldest_for_caller(void)
{
    call *c = TAILQ_FIRST(&for_subscribers.calls);
    while (c && !is_caller(c->thread))
        c = TAILQ_NEXT(c, link);
    return c;
}

static tutti_service serve(tutti_time deadline)
{
    const tutti_time graced = TUTTI_MIN(deadline, tutti_deadline(GRACE));

    while (!is_subscribed() && await_change(&for_subscribers, graced))
        continue;
    for (bool in_time = true; is_subscribed(); in_time = await_change(&for_subscribers, deadline)) {
        call *c = oldest_for_caller();
        if (c)
            run(c);
        if (c || !in_time)
            return c ? TUTTI_SERVED : TUTTI_NOTHING_CAME;
    }
    return TUTTI_NOT_SUBSCRIBED;
}

tutti_service tutti_callback_serve(tutti_time deadline)
{
    lock();
    pthread_setspecific(server_key, &server_key);
    const tutti_service service = serve(deadline);
    unlock();
    return service;
}

/* ---- The task ---- */

typedef struct callback_task {
    tutti_callback callback;
    const void *stream; /* its handle */
    call *awaited;      /* NULL before the first turn */
} callback_task;

static tutti_status post(callback_task *task)
{
    call *c = malloc(sizeof *c);
    if (!c)
        return tutti_fail_memory("a callback");

    *c = (call){task->callback, task->stream, .state = POSTED, .is_awaited = task->callback.holds};
    lock();
    const tutti_status status = c->callback.is_for_subscriber ? find_subscriber(c) : find_helper();
    if (status == TUTTI_OK) {
        TAILQ_INSERT_TAIL(&mailbox_for(c)->calls, c, link);
        mailbox_for(c)->count++;
        task->awaited = c->is_awaited ? c : NULL;
    } else {
        free(c);
    }
    unlock();
    return status;
}

static void stop_awaiting(void *task)
{
    call *c = ((callback_task *)task)->awaited;
    if (!c)
        return;

    lock();
    if (c->state == POSTED)
        take_out(c, DROPPED);
    c->is_awaited = false;
    if (c->state != RUNNING)
        free(c);
    unlock();
}

static tutti_progress advance(void *argument, tutti_status *status)
{
    callback_task *task = argument;

    if (!task->awaited) {
        *status = post(task);
        return task->awaited ? TUTTI_MOVED : TUTTI_FINISHED;
    }
    const call_state state = task->awaited->state;
    if (state == POSTED || state == RUNNING)
        return TUTTI_STALLED;
    if (state == DROPPED)
        *status = fail_unserved();
    stop_awaiting(task);
    return TUTTI_FINISHED;
}

/* A replay's callbacks go to the subscriber of the stream that captured them, if it has one. */
static tutti_status issue(const void *recipe, tutti_issued *issued)
{
    callback_task task = *(const callback_task *)recipe;

    if (task.callback.is_for_subscriber && !tutti_subscriber_of(task.stream))
        task.stream = tutti_stream_handle(issued->stream);
    memcpy(issued->task, &task, sizeof task);
    return TUTTI_OK;
}

tutti_status tutti_callback_queue(tutti_stream *stream, tutti_callback callback)
{
    static const tutti_task_kind task_kind = {advance, stop_awaiting};
    static const tutti_recipe_kind kind = {"callback", &task_kind, .issue = issue};
    const callback_task task = {callback, tutti_stream_handle(stream), NULL};

    return tutti_queue_or_capture(stream, TUTTI_RECIPE(kind, task));
}
