/* settings.h - the environment variables. One table parses and documents them. */
#ifndef TUTTI_BASE_SETTINGS_H
#define TUTTI_BASE_SETTINGS_H

#include "base/clock.h"
#include "base/error.h"
#include "base/number.h"

/* The values of HCCL_OP_EXPANSION_MODE, in the order of tutti_mode_names. */
typedef enum tutti_mode {
    TUTTI_MODE_AUTO,
    TUTTI_MODE_HOST,
    TUTTI_MODE_HOST_TS,
    TUTTI_MODE_AIV,
    TUTTI_MODE_AI_CPU,
    TUTTI_MODE_AICPU_TS,
    TUTTI_MODE_AICPU_CACHE_DISABLE,
    TUTTI_MODE_CCU_MS,
    TUTTI_MODE_CCU_SCHED
} tutti_mode;

extern const char *const tutti_mode_names[];

/* The values of HCCL_DETERMINISTIC. Results are repeatable whatever it is. */
enum { TUTTI_DETERMINISM_UNSET = -1, TUTTI_DETERMINISM_STRICT = 2 };

/* What HCCL_DFS_CONFIG can turn off. */
enum { TUTTI_DETECTOR_HEARTBEAT = 1, TUTTI_DETECTOR_STUCK = 2 };

/* The values of HCCL_SOCKET_FAMILY, in the order of tutti_socket_family_names. */
enum { TUTTI_SOCKET_ANY, TUTTI_SOCKET_IPV4, TUTTI_SOCKET_IPV6 };

extern const char *const tutti_socket_family_names[];

/* Texts point into the environment: copy what must last. */
typedef struct tutti_settings {
    const char *algorithm;
    int buffer_mib;
    tutti_time connect_timeout, exec_timeout, silence_timeout, wait_warning;
    int mode;        /* a tutti_mode */
    int determinism; /* numbered as in HcclCommConfig, or unset */
    int devices;
    int is_pedantic;
    const char *isa;
    int log_level; /* a tutti_log_level */
    int logs_entries, log_topics;
    int disabled_detectors; /* TUTTI_DETECTOR_ bits */
    const char *plugin_path, *trace_folder;
    const char *tuning_file, *tuner_plugin, *tuner_config_file;
    const char *soc_name;
    const char *transports;
    const char *host_id, *pod_id;

    const char *interface_ip, *interface_names;
    int socket_family;
    int base_port;           /* or 0 */
    const char *port_ranges; /* empty, "auto", or for tutti_next_port_range */
    int is_whitelist_disabled;
    const char *whitelist_file;
    const char *job_key;
    int wants_detours;

    const char *rdma_device;
    int rdma_gid_index; /* or -1 */
    int rdma_traffic_class, rdma_service_level, rdma_timeout, rdma_retries;
    int rdma_queue_pairs, rdma_stripe_kib;
} tutti_settings;

typedef struct tutti_setting {
    const char *name, *fallback, *help;
    tutti_status (*parse)(const struct tutti_setting *setting, const char *text, void *field);
    size_t offset;              /* of the field in tutti_settings */
    const char *const *choices; /* if there is a fixed list, ended by NULL */
} tutti_setting;

/* Ended by an entry with no name. */
const tutti_setting *tutti_settings_table(void);

/* Reads the environment as it is now, and applies those of the log. An empty variable counts as
 * unset, and a malformed one is HCCL_E_PARA. */
tutti_status tutti_settings_read(tutti_settings *settings);

/* What HCCL_RDMA_TC and HCCL_RDMA_SL may be, and the config's fields for them. */
static inline bool tutti_is_traffic_class(uint32_t value)
{
    return value <= 255 && value % 4 == 0;
}
enum { TUTTI_MOST_SERVICE_LEVEL = 7 };

/* Takes "PORT" or "FIRST-LAST", and its comma, off the front of a list. */
bool tutti_next_port_range(const char **list, int *first, int *last);

#endif
