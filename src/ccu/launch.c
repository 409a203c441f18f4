/* launch.c - a run of a user's kernel, as an entry of an HCOMM thread. */
#include "ccu/kernel.h"

#include "base/wait.h"
#include "hcomm/submit.h"
#include "remote/remote.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct launch {
    atomic_int users;
    tutti_ccu_kernel *kernel;
    uint64_t arguments[];
} launch;

typedef struct run_state {
    bool has_machine;
    tutti_time since;
} run_state;

static void hold(void *subject)
{
    ((launch *)subject)->users++;
}

static void release(void *subject)
{
    launch *l = subject;

    if (--l->users > 0)
        return;
    tutti_ccu_kernel_release(l->kernel);
    free(l);
}

typedef struct standing {
    char text[sizeof(tutti_ccu_line) + 64];
} standing;

/* A program numbers its channels as it meets them, so a user is also told the rank. */
static standing standing_of(const tutti_ccu_kernel *kernel, const run_state *run)
{
    standing where = {"before its start"};
    if (!run->has_machine)
        return where;

    const int channel = tutti_ccu_awaited_channel(kernel->machine);
    const int length = snprintf(where.text, sizeof where.text, "at %s",
                                tutti_ccu_whereabouts(kernel->machine).text);
    if (channel != TUTTI_CCU_NO_CHANNEL)
        snprintf(where.text + length, sizeof where.text - (size_t)length, ", waiting for rank %d",
                 tutti_remote_peer(kernel->channels.at[channel]));
    return where;
}

static void leave_machine(tutti_ccu_kernel *kernel, run_state *run)
{
    kernel->is_running = run->has_machine = false;
    tutti_wake();
}

/* A run that is cut short leaves its notifies out of step. The peers would wait for it in vain, or
 * take the next run's signals for this one's. */
static void close_channels(const tutti_ccu_kernel *kernel)
{
    const tutti_saved_message cause = tutti_message_save();

    for (size_t i = 0; i < kernel->channels.count; i++)
        tutti_remote_close(kernel->channels.at[i]);
    tutti_message_restore(&cause);
}

static void give_up(tutti_ccu_kernel *kernel, run_state *run)
{
    close_channels(kernel);
    if (!run->has_machine)
        return;
    tutti_ccu_abandon(kernel->machine);
    leave_machine(kernel, run);
}

static tutti_progress run_machine(const launch *l, run_state *run, tutti_status *status)
{
    tutti_ccu_kernel *kernel = l->kernel;

    if (!run->has_machine) {
        if (kernel->is_running)
            return TUTTI_STALLED;
        kernel->is_running = run->has_machine = true;
        tutti_ccu_start(kernel->machine, l->arguments);
    }

    const tutti_progress progress = tutti_ccu_advance(kernel->machine, status);
    if (progress != TUTTI_FINISHED)
        return progress;
    if (*status == TUTTI_OK) {
        leave_machine(kernel, run);
    } else {
        tutti_report("the CCU kernel \"%s\" has failed %s", kernel->name,
                     tutti_message_save().text);
        give_up(kernel, run);
    }
    return TUTTI_FINISHED;
}

/* The limit is on the whole run, as a runaway kernel never stops making progress. */
static bool is_overdue(run_state *run, tutti_time timeout)
{
    const tutti_time now = tutti_now();

    if (!run->since)
        run->since = now;
    return now - run->since >= timeout;
}

static tutti_progress take_turn(const launch *l, tutti_turn *turn, tutti_status *status)
{
    tutti_ccu_kernel *kernel = l->kernel;
    run_state *run = (run_state *)turn->state;
    const tutti_time timeout = turn->engine ? turn->engine->spec.timeout : kernel->timeout;

    if (kernel->is_dropped) {
        *status = tutti_fail(HCCL_E_SUSPENDING,
                             "the CCU kernel \"%s\" was destroyed with its instance %s; "
                             "synchronize the stream first",
                             kernel->name, standing_of(kernel, run).text);
    } else if (!run->has_machine && kernel->channels.count && *turn->news) {
        *status = tutti_failure_raise(*turn->news); /* it would send what a failed task has left */
    } else {
        const tutti_progress progress = run_machine(l, run, status);
        if (progress == TUTTI_FINISHED || !is_overdue(run, timeout))
            return progress;
        *status = tutti_fail(HCCL_E_TIMEOUT,
                             "after %g s the CCU kernel \"%s\" is %s; see that its loops end and "
                             "that what it waits for is recorded, or raise HCCL_EXEC_TIMEOUT",
                             tutti_seconds(timeout), kernel->name, standing_of(kernel, run).text);
    }
    give_up(kernel, run);
    return TUTTI_FINISHED;
}

static tutti_progress advance(const tutti_ring_entry *entry, tutti_turn *turn, tutti_status *status)
{
    const launch *l = entry->subject;

    tutti_take_lock(&l->kernel->lock);
    const tutti_progress progress = take_turn(l, turn, status);
    tutti_unlock(&l->kernel->lock);
    return progress;
}

static void abandon(const tutti_ring_entry *entry, tutti_turn *turn)
{
    tutti_ccu_kernel *kernel = ((const launch *)entry->subject)->kernel;
    run_state *run = (run_state *)turn->state;

    tutti_take_lock(&kernel->lock);
    tutti_log(TUTTI_LOG_WARN, "the CCU kernel \"%s\" was stopped %s", kernel->name,
              standing_of(kernel, run).text);
    give_up(kernel, run);
    tutti_unlock(&kernel->lock);
}

static tutti_status check(const tutti_ccu_kernel *kernel, uint32_t count)
{
    if (!kernel->is_launchable)
        return tutti_fail(HCCL_E_INTERNAL,
                          "the round of the CCU kernel \"%s\" is still open; call "
                          "HcommCcuKernelRegisterEnd first",
                          kernel->name);
    if (kernel->first_skipped < kernel->arguments)
        return tutti_fail(HCCL_E_INTERNAL,
                          "the CCU kernel \"%s\" loads argument %u, but not %u; number them from 0 "
                          "with no gap",
                          kernel->name, kernel->arguments - 1, kernel->first_skipped);
    if (count != kernel->arguments)
        return tutti_fail(HCCL_E_INTERNAL,
                          "the CCU kernel \"%s\" takes %u arguments, not %u; give their number in "
                          "64-bit words",
                          kernel->name, kernel->arguments, count);
    return TUTTI_OK;
}

tutti_status tutti_ccu_launch(ThreadHandle thread, tutti_ccu_kernel *kernel, const void *arguments,
                              uint32_t count)
{
    static const tutti_entry_kind kind = {advance, abandon, hold, release};

    tutti_status status = check(kernel, count);
    if (status != TUTTI_OK)
        return status;
    launch *l = malloc(sizeof *l + count * sizeof *l->arguments);
    if (!l)
        return tutti_fail_memory("a launch of a CCU kernel");

    atomic_init(&l->users, 1);
    l->kernel = kernel;
    kernel->users++;
    if (count)
        memcpy(l->arguments, arguments, count * sizeof *l->arguments);
    status = tutti_submit(thread, &(tutti_ring_entry){.kind = &kind, .subject = l});
    release(l);
    return status;
}
