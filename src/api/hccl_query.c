/* Asking and adjusting communicators. */
#include "api/hccl_check.h"
#include "stream/device.h"

#include <tutti/tutti.h>

/* Locks the communicator, if there is a place for the answer. */
static tutti_status ask(HcclComm handle, const char *name, const void *answer, tutti_comm **comm)
{
    return answer ? tutti_comm_lock(handle, comm) : tutti_fail_null(name);
}

HcclResult HcclGetRankSize(HcclComm comm, uint32_t *rankSize)
{
    tutti_comm *c;
    const tutti_status status = ask(comm, "rankSize", rankSize, &c);
    if (status != TUTTI_OK)
        return status;

    *rankSize = (uint32_t)c->size;
    tutti_comm_unlock(c);
    return HCCL_SUCCESS;
}

HcclResult HcclGetRankId(HcclComm comm, uint32_t *rank)
{
    tutti_comm *c;
    const tutti_status status = ask(comm, "rank", rank, &c);
    if (status != TUTTI_OK)
        return status;

    *rank = (uint32_t)c->rank;
    tutti_comm_unlock(c);
    return HCCL_SUCCESS;
}

HcclResult HcclGetCommName(HcclComm comm, char *commName)
{
    tutti_comm *c;
    const tutti_status status = ask(comm, "commName", commName, &c);
    if (status != TUTTI_OK)
        return status;

    memcpy(commName, c->name, strlen(c->name) + 1);
    tutti_comm_unlock(c);
    return HCCL_SUCCESS;
}

HcclResult HcclCommGetHandleWithName(const char *commName, HcclComm *comm)
{
    if (!commName || !comm)
        return tutti_fail_null(commName ? "comm" : "commName");
    const int device = tutti_device_current();
    HcclComm handle = tutti_comm_named(commName, tutti_device_in_use());
    tutti_comm *found = tutti_comm_try_lock(handle);
    if (!found)
        return tutti_fail(HCCL_E_PARA,
                          "no communicator is named \"%.200s\"; pass what HcclGetCommName gives",
                          commName);

    const int owner = found->device;
    tutti_comm_unlock(found);
    if (device != TUTTI_NO_DEVICE && device != owner)
        return tutti_fail(HCCL_E_PARA,
                          "communicator \"%s\" is on device %d, but this thread on device %d; call "
                          "aclrtSetDevice first",
                          commName, owner, device);
    *comm = handle;
    return HCCL_SUCCESS;
}

/* With no mode set the selector mixes HOST and AIV, and either runs in the calling thread. */
static HcclOpExpansionMode expansion_mode_of(const tutti_comm *comm)
{
    static const HcclOpExpansionMode modes[] = {
        [TUTTI_MODE_AUTO] = HCCL_OP_EXPANSION_MODE_HOST,
        [TUTTI_MODE_HOST] = HCCL_OP_EXPANSION_MODE_HOST,
        [TUTTI_MODE_HOST_TS] = HCCL_OP_EXPANSION_MODE_HOST_TS,
        [TUTTI_MODE_AIV] = HCCL_OP_EXPANSION_MODE_AIV,
        [TUTTI_MODE_AI_CPU] = HCCL_OP_EXPANSION_MODE_AI_CPU,
        [TUTTI_MODE_AICPU_TS] = HCCL_OP_EXPANSION_MODE_AI_CPU,
        [TUTTI_MODE_AICPU_CACHE_DISABLE] = HCCL_OP_EXPANSION_MODE_AI_CPU,
        [TUTTI_MODE_CCU_MS] = HCCL_OP_EXPANSION_MODE_CCU_MS,
        [TUTTI_MODE_CCU_SCHED] = HCCL_OP_EXPANSION_MODE_CCU_SCHED,
    };
    return comm->is_aiv_only ? HCCL_OP_EXPANSION_AIV_ONLY : modes[comm->selector.mode];
}

static tutti_status tell_mode(const tutti_comm *comm, uint32_t bytes, void *info)
{
    const HcclOpExpansionMode mode = expansion_mode_of(comm);

    if (bytes != sizeof mode)
        return tutti_fail(HCCL_E_PARA, "infoLen is %u; pass sizeof(HcclOpExpansionMode)", bytes);
    memcpy(info, &mode, sizeof mode);
    return TUTTI_OK;
}

static tutti_status tell_algorithm(const tutti_comm *comm, uint32_t bytes, char *info)
{
    const char *text = comm->selector.forced.text;

    if (bytes < HCCL_COMM_ALGO_MAX_LENGTH)
        return tutti_fail(HCCL_E_PARA, "infoLen is %u; pass HCCL_COMM_ALGO_MAX_LENGTH at least",
                          bytes);
    memset(info, 0, bytes);
    if (text)
        memcpy(info, text, strlen(text) + 1);
    return TUTTI_OK;
}

HcclResult HcclConfigGetInfo(HcclComm comm, HcclConfigType cfgType, uint32_t infoLen, void *info)
{
    tutti_comm *c;
    tutti_status status = ask(comm, "info", info, &c);
    if (status != TUTTI_OK)
        return status;

    if (cfgType == HCCL_CONFIG_TYPE_OP_EXPANSION_MODE)
        status = tell_mode(c, infoLen, info);
    else if (cfgType == HCCL_CONFIG_TYPE_HCCL_ALGO)
        status = tell_algorithm(c, infoLen, info);
    else
        status = tutti_fail(HCCL_E_PARA,
                            "there is no cfgType %d; pass HCCL_CONFIG_TYPE_OP_EXPANSION_MODE or "
                            "_HCCL_ALGO",
                            (int)cfgType);
    tutti_comm_unlock(c);
    return status;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the interface is not ours
HcclResult HcclCommWorkingDevNicSet(HcclComm comm, uint32_t *ranks, bool *useBackup,
                                    uint32_t nRanks)
{
    tutti_comm *c;

    if (nRanks && (!ranks || !useBackup))
        return tutti_fail_null(ranks ? "useBackup" : "ranks");
    tutti_status status = tutti_comm_lock(comm, &c);
    if (status != TUTTI_OK)
        return status;

    for (uint32_t i = 0; status == TUTTI_OK && i < nRanks; i++)
        status = tutti_check_rank(c, "one of ranks", ranks[i]);
    tutti_comm_unlock(c);
    return status;
}

HcclResult HcclGetCommAsyncError(HcclComm comm, HcclResult *asyncError)
{
    tutti_comm *c;
    const tutti_status status = ask(comm, "asyncError", asyncError, &c);
    if (status != TUTTI_OK)
        return status;

    *asyncError = c->watch ? tutti_engine_status(c->engine) : HCCL_SUCCESS;
    tutti_comm_unlock(c);
    return HCCL_SUCCESS;
}

HcclResult tutti_comm_traffic(HcclComm comm, tutti_path path, uint64_t *bytes)
{
    if ((unsigned)path >= TUTTI_PATHS)
        return tutti_fail(HCCL_E_PARA, "there is no path %d; pass a TUTTI_PATH_ value", (int)path);
    tutti_comm *c;
    const tutti_status status = ask(comm, "bytes", bytes, &c);
    if (status != TUTTI_OK)
        return status;

    *bytes = tutti_engine_traffic(c->engine, path);
    tutti_comm_unlock(c);
    return HCCL_SUCCESS;
}

HcclResult tutti_comm_set_algorithm(HcclComm comm, const char *algConfig)
{
    tutti_comm *c;
    tutti_status status = ask(comm, "algConfig", algConfig, &c);
    if (status != TUTTI_OK)
        return status;

    status = tutti_comm_force(c, algConfig, "algConfig");
    tutti_comm_unlock(c);
    return status;
}

const char *tutti_comm_last_algorithm(HcclComm comm)
{
    tutti_comm *c;
    if (tutti_comm_lock(comm, &c) != TUTTI_OK)
        return "";

    const char *name = c->last_algorithm;
    tutti_comm_unlock(c);
    return name;
}

const char *tutti_comm_last_fallback(HcclComm comm)
{
    const char *reason = "";
    tutti_comm *c;
    if (tutti_comm_lock(comm, &c) != TUTTI_OK)
        return reason;

    for (const tutti_memo *memo = c->memos; memo < c->memos + TUTTI_OPERATORS; memo++)
        if (memo->job.executor && memo->job.executor->name == c->last_algorithm)
            reason = memo->fallback;
    tutti_comm_unlock(c);
    return reason;
}

HcclResult HcclSetConfig(HcclConfig config, HcclConfigValue configValue)
{
    tutti_settings settings;

    if (config != HCCL_DETERMINISTIC)
        return HCCL_SUCCESS;
    if (configValue.value < 0 || configValue.value > TUTTI_DETERMINISM_STRICT)
        return tutti_fail(HCCL_E_PARA,
                          "HCCL_DETERMINISTIC cannot be %d; pass 0, 1, or 2 for strict",
                          configValue.value);
    const tutti_status status = tutti_settings_read(&settings);
    if (status == TUTTI_OK && settings.determinism == TUTTI_DETERMINISM_UNSET) {
        tutti_options_set_determinism(configValue.value);
        tutti_comms_set_strict(configValue.value == TUTTI_DETERMINISM_STRICT);
    }
    return status;
}

HcclResult HcclGetConfig(HcclConfig config, HcclConfigValue *configValue)
{
    tutti_settings settings;

    if (!configValue)
        return tutti_fail_null("configValue");
    const tutti_status status = tutti_settings_read(&settings);
    if (status == TUTTI_OK && config == HCCL_DETERMINISTIC)
        configValue->value = tutti_options_determinism(&settings);
    return status;
}

uint32_t HcclGetCommConfigCapability(void)
{
    return HCCL_COMM_CONFIG_RESERVED;
}
