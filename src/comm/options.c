#include "comm/options.h"

#include "base/array.h"

#include <hccl/hccl_comm.h>

#include <stdatomic.h>
#include <stdio.h>

enum { CONFIG_AIV_ONLY = 4 }; /* of hcclOpExpansionMode */

static atomic_int default_determinism;

void tutti_options_set_determinism(int determinism)
{
    default_determinism = determinism;
}

int tutti_options_determinism(const tutti_settings *settings)
{
    return settings->determinism == TUTTI_DETERMINISM_UNSET ? default_determinism
                                                            : settings->determinism;
}

/* Where the fields end that each version of the struct has. */
static size_t bytes_of_version(uint32_t version)
{
    static const size_t ends[] = {
        HCCL_COMM_CONFIG_INFO_BYTES,
        offsetof(HcclCommConfig, hcclCommName),
        offsetof(HcclCommConfig, hcclUdi),
        offsetof(HcclCommConfig, hcclOpExpansionMode),
        offsetof(HcclCommConfig, hcclRdmaTrafficClass),
        offsetof(HcclCommConfig, hcclWorldRankID),
        offsetof(HcclCommConfig, aclGraphZeroCopyEnable),
        offsetof(HcclCommConfig, hcclExecTimeOut),
        offsetof(HcclCommConfig, hcclBufferName),
        offsetof(HcclCommConfig, hcclQos),
        offsetof(HcclCommConfig, hcclChannelSqDepth),
    };
    return version < TUTTI_COUNT(ends) ? ends[version] : sizeof(HcclCommConfig);
}

/* Fields that the caller's version lacks come out unset. */
static tutti_status bring_up_to_date(const HcclCommConfig *given, HcclCommConfig *config)
{
    struct {
        uint64_t size;
        uint32_t magic, version;
    } header;

    HcclCommConfigInit(config);
    if (!given)
        return TUTTI_OK;
    memcpy(&header, given->reserved, sizeof header);
    if (header.magic != HCCL_COMM_CONFIG_MAGIC_WORD)
        return tutti_fail(HCCL_E_PARA,
                          "the config is not initialised; call HcclCommConfigInit on it first");

    const size_t end = TUTTI_MIN(header.size, bytes_of_version(header.version));
    if (end > sizeof given->reserved)
        memcpy((char *)config + sizeof given->reserved,
               (const char *)given + sizeof given->reserved, end - sizeof given->reserved);
    return TUTTI_OK;
}

static tutti_status check(const HcclCommConfig *config)
{
    if (config->hcclBufferSize == 0)
        return tutti_fail(HCCL_E_PARA, "hcclBufferSize is 0; give it at least 1 (MiB)");
    if (config->hcclDeterministic > TUTTI_DETERMINISM_STRICT &&
        config->hcclDeterministic != HCCL_COMM_DETERMINISTIC_CONFIG_NOT_SET)
        return tutti_fail(HCCL_E_PARA, "hcclDeterministic is %u; give it 0, 1, or 2 for strict",
                          config->hcclDeterministic);
    if (config->aclGraphZeroCopyEnable > 1)
        return tutti_fail(HCCL_E_PARA, "aclGraphZeroCopyEnable is %u; give it 0 or 1",
                          config->aclGraphZeroCopyEnable);
    if (!tutti_is_traffic_class(config->hcclRdmaTrafficClass) &&
        config->hcclRdmaTrafficClass != HCCL_COMM_TRAFFIC_CLASS_CONFIG_NOT_SET)
        return tutti_fail(HCCL_E_PARA,
                          "hcclRdmaTrafficClass is %u; give it a multiple of 4 from 0 to 252",
                          config->hcclRdmaTrafficClass);
    if (config->hcclRdmaServiceLevel > TUTTI_MOST_SERVICE_LEVEL &&
        config->hcclRdmaServiceLevel != HCCL_COMM_SERVICE_LEVEL_CONFIG_NOT_SET)
        return tutti_fail(HCCL_E_PARA, "hcclRdmaServiceLevel is %u; give it 0 to %d",
                          config->hcclRdmaServiceLevel, TUTTI_MOST_SERVICE_LEVEL);
    if (!memchr(config->hcclCommName, '\0', sizeof config->hcclCommName))
        return tutti_fail(HCCL_E_PARA, "hcclCommName has no end; keep it to %zu bytes and a NUL",
                          sizeof config->hcclCommName - 1);
    if (!memchr(config->hcclAlgo, '\0', sizeof config->hcclAlgo))
        return tutti_fail(HCCL_E_PARA, "hcclAlgo has no end; keep it to %zu bytes and a NUL",
                          sizeof config->hcclAlgo - 1);
    return TUTTI_OK;
}

tutti_status tutti_config_name(const HcclCommConfig *given, const char *name,
                               HcclCommConfig *config)
{
    const tutti_status status = bring_up_to_date(given, config);
    if (status != TUTTI_OK)
        return status;

    if (!*config->hcclCommName)
        snprintf(config->hcclCommName, sizeof config->hcclCommName, "%s", name);
    return check(config);
}

static tutti_mode mode_of(const HcclCommConfig *config, const tutti_settings *settings)
{
    static const tutti_mode modes[] = {TUTTI_MODE_HOST, TUTTI_MODE_AI_CPU, TUTTI_MODE_AIV,
                                       TUTTI_MODE_AIV,  TUTTI_MODE_CCU_MS, TUTTI_MODE_CCU_SCHED};
    const uint32_t index = config->hcclOpExpansionMode - 1;

    return index < TUTTI_COUNT(modes) ? modes[index] : (tutti_mode)settings->mode;
}

static tutti_time timeout_of(const HcclCommConfig *config, const tutti_settings *settings)
{
    if (config->hcclExecTimeOut < 0)
        return settings->exec_timeout;
    return config->hcclExecTimeOut ? config->hcclExecTimeOut * TUTTI_SECOND : TUTTI_FOREVER;
}

static tutti_status read_rdma(const HcclCommConfig *config, const tutti_settings *settings,
                              tutti_rdma_options *rdma)
{
    static const char blanks[] = " \t\r\n";
    const char *device = settings->rdma_device + strspn(settings->rdma_device, blanks);
    const size_t length = strcspn(device, blanks);

    *rdma = (tutti_rdma_options){
        .gid_index = settings->rdma_gid_index,
        .traffic_class = config->hcclRdmaTrafficClass == HCCL_COMM_TRAFFIC_CLASS_CONFIG_NOT_SET
                             ? settings->rdma_traffic_class
                             : (int)config->hcclRdmaTrafficClass,
        .service_level = config->hcclRdmaServiceLevel == HCCL_COMM_SERVICE_LEVEL_CONFIG_NOT_SET
                             ? settings->rdma_service_level
                             : (int)config->hcclRdmaServiceLevel,
        .timeout = settings->rdma_timeout,
        .retries = settings->rdma_retries,
        .queue_pairs = settings->rdma_queue_pairs,
        .stripe_bytes = (size_t)settings->rdma_stripe_kib << 10,
    };
    if (length >= sizeof rdma->device || strchr(device, ',') ||
        device[length + strspn(device + length, blanks)])
        return tutti_fail(
            HCCL_E_PARA,
            "TUTTI_RDMA_DEVICE is \"%.200s\", but must be one device, as in mlx5_0 or "
            "mlx5_0:1; correct it or unset it",
            settings->rdma_device);
    memcpy(rdma->device, device, length);
    return TUTTI_OK;
}

tutti_status tutti_options_read(const HcclCommConfig *given, const tutti_settings *settings,
                                tutti_options *options)
{
    HcclCommConfig config;
    tutti_status status = bring_up_to_date(given, &config);
    if (status == TUTTI_OK)
        status = check(&config);
    if (status != TUTTI_OK)
        return status;

    const char *algorithm = *config.hcclAlgo ? config.hcclAlgo : settings->algorithm;
    if (strlen(algorithm) >= sizeof options->algorithm)
        return tutti_fail(HCCL_E_PARA, "HCCL_ALGO is longer than %zu bytes; shorten it",
                          sizeof options->algorithm - 1);
    *options = (tutti_options){
        .patience = {settings->wait_warning, settings->silence_timeout, settings->connect_timeout},
        .algorithm_origin = *config.hcclAlgo ? "hcclAlgo" : "HCCL_ALGO",
        .buffer_mib = config.hcclBufferSize == HCCL_COMM_BUFFSIZE_CONFIG_NOT_SET
                          ? settings->buffer_mib
                          : (int)TUTTI_MIN(config.hcclBufferSize, INT32_MAX),
        .determinism = config.hcclDeterministic == HCCL_COMM_DETERMINISTIC_CONFIG_NOT_SET
                           ? tutti_options_determinism(settings)
                           : (int)config.hcclDeterministic,
        .mode = mode_of(&config, settings),
        .is_aiv_only = config.hcclOpExpansionMode == CONFIG_AIV_ONLY,
        .exec_timeout = timeout_of(&config, settings),
    };
    memcpy(options->name, config.hcclCommName, strlen(config.hcclCommName));
    memcpy(options->algorithm, algorithm, strlen(algorithm));
    return read_rdma(&config, settings, &options->rdma);
}
