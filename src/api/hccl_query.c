/* Asking and adjusting communicators. */
#include "api/hccl_check.h"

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
