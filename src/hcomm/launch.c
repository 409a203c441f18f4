#include "hcomm/launch.h"

#include "base/array.h"
#include "base/thread.h"
#include "base/wait.h"
#include "hcomm/hthread.h"
#include "hcomm/submit.h"
#include "hcomm/task_cache.h"
#include "stream/device.h"

#include <pthread.h>
#include <stdlib.h>

struct tutti_launch {
    tutti_launch_spec spec;
    char name[sizeof(((HcclKernelFuncInfo *)NULL)->kernelFuncName)];
    atomic_int users; /* the task, and the kernel while it runs */

    tutti_time deadline; /* 0 until the stream gets to the task */
    bool has_started;

    atomic_bool has_ended;
    tutti_failure failure; /* the kernel's until then */
    alignas(max_align_t) char parameters[];
};

static _Thread_local HcclComm launching_comm;

HcclComm tutti_launching_comm(void)
{
    return launching_comm;
}

/* Arguments that are too long for an HcclP2pKernelParam are passed as they are. */
static void fill_parameters(char *parameters, const tutti_launch_spec *spec)
{
    HcclP2pKernelParam *wrapped = (HcclP2pKernelParam *)parameters;

    wrapped->sendRecvThread = spec->thread;
    if (spec->argument_bytes)
        memcpy(spec->argument_bytes > P2P_MAX_ARG_SIZE ? parameters : (char *)wrapped->opParams,
               spec->arguments, spec->argument_bytes);
}

tutti_status tutti_launch_create(const tutti_launch_spec *spec, tutti_launch **task)
{
    tutti_launch *launch =
        calloc(1, sizeof *launch + TUTTI_MAX(sizeof(HcclP2pKernelParam), spec->argument_bytes));
    if (!launch)
        return tutti_fail_memory("a kernel's arguments");

    launch->spec = *spec;
    launch->users = 1;
    snprintf(launch->name, sizeof launch->name, "%s", spec->name);
    fill_parameters(launch->parameters, spec);
    tutti_engine_hold(spec->engine);
    *task = launch;
    return TUTTI_OK;
}

static void release(tutti_launch *launch)
{
    if (--launch->users == 0)
        free(launch);
}

/* ---- On the kernel's own thread ---- */

static tutti_status call_kernel(tutti_launch *launch)
{
    const uint32_t result = launch->spec.kernel(launch->parameters);
    const char *message = tutti_error_message();

    if (!result)
        return TUTTI_OK;
    return tutti_fail(result < HCCL_E_RESERVED ? (tutti_status)result : HCCL_E_INTERNAL,
                      "the kernel %s returned %u%s%s", launch->name, result,
                      *message ? " after this failure: " : "; it must return 0", message);
}

static void note(tutti_launch *launch, tutti_status status)
{
    if (status != TUTTI_OK && launch->failure.status == TUTTI_OK)
        tutti_failure_keep(&launch->failure, status);
}

/* The tasks of a kernel that has failed may wait for what it never queued, so they are not awaited.
 */
static void carry_out(tutti_launch *launch)
{
    const ThreadHandle threads[] = {launch->spec.thread, launch->spec.other_thread};

    launching_comm = launch->spec.comm;
    tutti_device_borrow(launch->spec.device);
    tutti_reset_timeouts();
    tutti_report_quietly("%s", "");
    note(launch, call_kernel(launch));
    if (launch->failure.status != TUTTI_OK)
        launch->spec.clean_up(launch->spec.comm);
    tutti_task_cache_spoil();
    note(launch, tutti_batch_close());
    for (size_t i = 0; i < TUTTI_COUNT(threads) && launch->failure.status == TUTTI_OK; i++)
        note(launch, tutti_submit_and_join(threads[i], TUTTI_FOREVER));
}

/* Starting a thread takes far longer than a small kernel, so one stays a while for the next. This
 * is NULL if none does, then `&vacancy`, and then the launch that it is given. */
static void *_Atomic spare;
static char vacancy;
static tutti_bell spare_bell;
#define LINGERING (10 * TUTTI_MILLISECOND)

static bool swap_spare(void *from, void *to)
{
    return atomic_compare_exchange_strong(&spare, &from, to);
}

static tutti_launch *await_next(void)
{
    const tutti_time deadline = tutti_deadline(LINGERING);

    for (tutti_waiter waiter = {.bell = &spare_bell};
         spare == &vacancy && tutti_wait(&waiter, deadline);)
        continue;
    void *given = atomic_exchange(&spare, NULL);
    return given == &vacancy ? NULL : given;
}

/* A kernel that has failed may have left anything half done, so its thread is not used again. */
static void *run(void *first)
{
    for (tutti_launch *launch = first; launch;) {
        carry_out(launch);
        const bool stays = launch->failure.status == TUTTI_OK && swap_spare(NULL, &vacancy);

        launch->has_ended = true;
        tutti_wake();
        release(launch);
        launch = stays ? await_next() : NULL;
    }
    return NULL;
}

static void forget_in_child(void)
{
    spare = NULL;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_in_child);
}

static tutti_status give_a_thread(tutti_launch *launch)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, watch_forks);
    if (!swap_spare(&vacancy, launch))
        return tutti_thread_start("tutti-kernel", run, launch);
    tutti_bell_ring(&spare_bell);
    return TUTTI_OK;
}

/* ---- On the stream ---- */

static void discard_tasks(ThreadHandle thread)
{
    tutti_hthread_info info;
    tutti_stream *stream =
        tutti_hthread_describe(thread, &info) == TUTTI_OK ? tutti_stream_find(info.stream) : NULL;

    if (!stream)
        return;
    tutti_stream_abort(stream);
    (void)tutti_stream_take_failure(stream); /* or the next kernel would be blamed */
}

/* A kernel that still runs cannot be stopped, but what it has queued can. An engine that has
 * stopped does that by itself, and its threads may be gone. */
static void end(tutti_launch *launch, bool has_succeeded)
{
    const tutti_saved_message saved = tutti_message_save();

    if (launch->has_started && !has_succeeded && !launch->spec.engine->is_stopping)
        discard_tasks(launch->spec.thread);
    if (launch->has_started)
        tutti_hthread_unclaim(launch->spec.thread);
    tutti_engine_release(launch->spec.engine);
    release(launch);
    tutti_message_restore(&saved);
}

static tutti_status try_to_start(tutti_launch *launch)
{
    tutti_status status = tutti_hthread_claim(launch->spec.thread);
    if (status != TUTTI_OK)
        return status == HCCL_E_AGAIN ? TUTTI_OK : status;

    launch->has_started = true;
    launch->users++;
    status = give_a_thread(launch);
    if (status != TUTTI_OK)
        launch->users--;
    return status;
}

static tutti_status look_after(tutti_launch *launch)
{
    const tutti_status status = tutti_engine_status(launch->spec.engine);
    if (status != TUTTI_OK)
        return status;

    if (!launch->deadline)
        launch->deadline = tutti_deadline(launch->spec.timeout);
    if (tutti_now() >= launch->deadline)
        return tutti_fail(HCCL_E_TIMEOUT,
                          "the kernel %s, or a task that it has queued, has not ended within %g s; "
                          "see that its peer is launched too, or raise timeOut",
                          launch->name, tutti_seconds(launch->spec.timeout));
    return launch->has_started ? TUTTI_OK : try_to_start(launch);
}

static tutti_progress advance(void *task, tutti_status *status)
{
    tutti_launch *launch = *(tutti_launch **)task;
    const bool has_ended = launch->has_ended;

    if (!has_ended)
        *status = look_after(launch);
    else if (launch->failure.status != TUTTI_OK)
        *status = tutti_failure_raise(&launch->failure);

    if (!has_ended && *status == TUTTI_OK)
        return TUTTI_STALLED;
    end(launch, *status == TUTTI_OK);
    return TUTTI_FINISHED;
}

static void cancel(void *task)
{
    end(*(tutti_launch **)task, false);
}

const tutti_task_kind tutti_launch_kind = {advance, cancel};
