/* Suspending, resuming and destroying a communicator, and the callbacks that hear of it. */
#include "api/hccl_state.h"

#include "api/hccl_check.h"
#include "stream/device.h"

#include <hccl/hccl.h>

#include <string.h>

enum { NAME_BYTES = 160 };

typedef struct callback {
    char name[NAME_BYTES];
    HcclCommStateCallback call;
    void *argument;
} callback;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static TUTTI_ARRAY(callback) callbacks;

HcclResult HcclCommRegCommStateCallback(const char *regName, HcclCommStateCallback cb, void *args)
{
    callback entry = {.call = cb, .argument = args};
    size_t i = 0;

    if (!regName || !cb)
        return tutti_fail_null(regName ? "cb" : "regName");
    const size_t length = strnlen(regName, NAME_BYTES);
    if (length == 0 || length == NAME_BYTES)
        return tutti_fail(HCCL_E_PARA, "regName is empty or too long; give it 1 to %d bytes",
                          NAME_BYTES - 1);
    memcpy(entry.name, regName, length);

    pthread_mutex_lock(&lock);
    while (i < callbacks.count && strcmp(callbacks.at[i].name, regName) != 0)
        i++;
    const bool has_room = i < callbacks.count || tutti_array_push(&callbacks, entry);
    if (has_room)
        callbacks.at[i] = entry;
    pthread_mutex_unlock(&lock);
    return has_room ? HCCL_SUCCESS : tutti_fail_memory("a callback");
}

/* Moves on to the next in the order of names. A callback may register others meanwhile. */
static bool next_callback(callback *current)
{
    const callback *next = NULL;

    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < callbacks.count; i++) {
        const callback *c = &callbacks.at[i];
        if (strcmp(c->name, current->name) > 0 && (!next || strcmp(c->name, next->name) < 0))
            next = c;
    }
    if (next)
        *current = *next;
    pthread_mutex_unlock(&lock);
    return next != NULL;
}

static void call_all(HcclComm comm, HcclCommStatePhase phase, tutti_failure *first)
{
    for (callback c = {0}; next_callback(&c);) {
        const HcclResult result = c.call(comm, phase, c.argument);
        if (result == HCCL_SUCCESS || first->status != TUTTI_OK)
            continue;
        tutti_report("the state callback \"%s\" gave %d in phase %d", c.name, (int)result,
                     (int)phase);
        tutti_failure_keep(first, result);
    }
}

/* The phase after follows the one before. */
static tutti_status between_callbacks(HcclComm handle, HcclCommStatePhase before,
                                      tutti_status (*change)(HcclComm handle))
{
    tutti_comm *comm;
    tutti_failure of_callbacks = {.status = TUTTI_OK};
    tutti_status status = tutti_comm_lock(handle, &comm);
    if (status != TUTTI_OK)
        return status;

    tutti_comm_unlock(comm);
    call_all(handle, before, &of_callbacks);
    status = change(handle);
    if (status != TUTTI_OK)
        return status;
    call_all(handle, (HcclCommStatePhase)(before + 1), &of_callbacks);
    return of_callbacks.status == TUTTI_OK ? TUTTI_OK : tutti_failure_raise(&of_callbacks);
}

tutti_status tutti_state_destroy(HcclComm comm)
{
    return between_callbacks(comm, HCCL_COMM_STATE_PHASE_DESTROY_PRE, tutti_comm_destroy);
}

HcclResult HcclCommSuspend(HcclComm comm)
{
    tutti_comm *c;
    const tutti_status status = tutti_comm_lock(comm, &c);
    if (status != TUTTI_OK)
        return status;

    tutti_comm_suspend(c);
    tutti_comm_unlock(c);
    return HCCL_SUCCESS;
}

static tutti_status resume(HcclComm handle)
{
    tutti_comm *comm;
    tutti_status status = tutti_comm_lock(handle, &comm);
    if (status != TUTTI_OK)
        return status;

    if (!comm->watch)
        status = tutti_comm_resume(comm);
    tutti_comm_unlock(comm);
    return status;
}

HcclResult HcclCommResume(HcclComm comm)
{
    return between_callbacks(comm, HCCL_COMM_STATE_PHASE_RESUME_PRE, resume);
}

HcclResult HcclCommGetStatus(const char *commId, HcclCommStatus *status)
{
    if (!commId || !status)
        return tutti_fail_null(commId ? "status" : "commId");
    tutti_comm *comm = tutti_comm_try_lock(tutti_comm_named(commId, tutti_device_in_use()));
    if (!comm)
        return tutti_fail(HCCL_E_NOT_FOUND,
                          "no communicator is named \"%.200s\"; pass what HcclGetCommName gives",
                          commId);

    if (!comm->watch)
        *status = HCCL_COMM_STATUS_SUSPENDING;
    else
        *status = comm->engine->is_stopping ? HCCL_COMM_STATUS_INVALID : HCCL_COMM_STATUS_READY;
    tutti_comm_unlock(comm);
    return HCCL_SUCCESS;
}
