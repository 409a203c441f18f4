/* Asks mpirun or srun, through PMIx, who this rank is, and carries data from rank 0. */
#include "comm/launcher_plugin.h"

#include <errno.h>
#include <pmix.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pmix_proc_t self;
static pid_t owner; /* the process that has connected */

/* A fence that was given up may still end, so its state outlives the call, and none follows it. */
static struct {
    sem_t ended;
    pmix_status_t status;
    pmix_info_t collect;
    bool is_abandoned;
} fence;

/* The launcher takes an exit without this for a crash. */
static void disconnect(void)
{
    if (getpid() == owner && !fence.is_abandoned)
        PMIx_Finalize(NULL, 0);
}

/* libpmix counts its users, so an MPI in the same program may start and end when it likes. */
static pmix_status_t connect_once(void)
{
    const pmix_status_t status = owner ? PMIX_SUCCESS : PMIx_Init(&self, NULL, 0);

    if (status == PMIX_SUCCESS && !owner) {
        owner = getpid();
        sem_init(&fence.ended, 0, 0);
        PMIX_INFO_LOAD(&fence.collect, PMIX_COLLECT_DATA, &(bool){true}, PMIX_BOOL);
        atexit(disconnect);
    }
    return status;
}

static pmix_status_t get(pmix_rank_t rank, const char *key, pmix_value_t **value)
{
    pmix_proc_t holder = self;

    holder.rank = rank;
    return PMIx_Get(&holder, key, NULL, 0, value);
}

static const char *identify(int *rank, int *size)
{
    pmix_value_t *value;

    if (owner && owner != getpid())
        return "the connection belongs to the parent of this process";
    pmix_status_t status = connect_once();
    if (status == PMIX_SUCCESS)
        status = get(PMIX_RANK_WILDCARD, PMIX_JOB_SIZE, &value);
    if (status != PMIX_SUCCESS)
        return PMIx_Error_string(status);
    *rank = (int)self.rank;
    *size = (int)value->data.uint32;
    PMIX_VALUE_RELEASE(value);
    return NULL;
}

static pmix_status_t publish(const char *key, void *data, size_t bytes)
{
    pmix_value_t value = {.type = PMIX_BYTE_OBJECT, .data.bo = {data, bytes}};
    const pmix_status_t status = PMIx_Put(PMIX_GLOBAL, key, &value);

    return status == PMIX_SUCCESS ? PMIx_Commit() : status;
}

static pmix_status_t fetch(const char *key, void *data, size_t bytes)
{
    pmix_value_t *value;
    const pmix_status_t status = get(0, key, &value);
    if (status != PMIX_SUCCESS)
        return status;

    const bool fits = value->type == PMIX_BYTE_OBJECT && value->data.bo.size == bytes;
    if (fits)
        memcpy(data, value->data.bo.bytes, bytes);
    PMIX_VALUE_RELEASE(value);
    return fits ? PMIX_SUCCESS : PMIX_ERR_TYPE_MISMATCH;
}

static void end_fence(pmix_status_t status, void *unused)
{
    (void)unused;
    fence.status = status;
    sem_post(&fence.ended);
}

/* Not every launcher honours PMIX_TIMEOUT, so the clock is ours. */
static pmix_status_t await_all(tutti_time patience)
{
    const struct timespec deadline = tutti_timespec(tutti_deadline(patience));
    const pmix_status_t status = PMIx_Fence_nb(NULL, 0, &fence.collect, 1, end_fence, NULL);

    if (status != PMIX_SUCCESS)
        return status == PMIX_OPERATION_SUCCEEDED ? PMIX_SUCCESS : status;
    while (!fence.is_abandoned && sem_clockwait(&fence.ended, CLOCK_MONOTONIC, &deadline) != 0)
        fence.is_abandoned = errno != EINTR;
    return fence.is_abandoned ? PMIX_ERR_TIMEOUT : fence.status;
}

static const char *broadcast(void *data, size_t bytes, tutti_time patience)
{
    static unsigned count;
    pmix_key_t key;

    snprintf(key, sizeof key, "tutti.%u", count++);
    pmix_status_t status = fence.is_abandoned ? PMIX_ERR_TIMEOUT : PMIX_SUCCESS;
    if (status == PMIX_SUCCESS)
        status = self.rank == 0 ? publish(key, data, bytes) : PMIx_Commit();
    if (status == PMIX_SUCCESS)
        status = await_all(patience);
    if (status == PMIX_SUCCESS && self.rank != 0)
        status = fetch(key, data, bytes);
    if (status == PMIX_ERR_TIMEOUT)
        return "not every rank called within HCCL_CONNECT_TIMEOUT";
    return status == PMIX_SUCCESS ? NULL : PMIx_Error_string(status);
}

const tutti_launcher tutti_launcher_plugin = {TUTTI_LAUNCHER_ABI, identify, broadcast};
