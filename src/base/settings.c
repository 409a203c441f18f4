#include "base/settings.h"

#include "base/diagnostics.h"

#include <tutti/transport.h>

#include <ctype.h>
#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const tutti_mode_names[] = {
    "auto",   "HOST",      "HOST_TS", "AIV", "AI_CPU", "AICPU_TS", "AICPU_CacheDisable",
    "CCU_MS", "CCU_SCHED", NULL};

const char *const tutti_socket_family_names[] = {"auto", "AF_INET", "AF_INET6", NULL};

static const char *skip_blanks(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

static bool is_blank(const char *text)
{
    return *skip_blanks(text) == '\0';
}

static tutti_status refuse(const tutti_setting *setting, const char *text, const char *expected)
{
    return tutti_fail(HCCL_E_PARA, "%s is \"%.200s\", but must be %s; correct it or unset it",
                      setting->name, text, expected);
}

static tutti_status parse_text(const tutti_setting *setting, const char *text, void *field)
{
    (void)setting;
    *(const char **)field = text;
    return TUTTI_OK;
}

static tutti_status parse_count(const tutti_setting *setting, const char *text, void *field)
{
    if (!tutti_parse_int(text, 1, INT_MAX, field))
        return refuse(setting, text, "a whole number from 1 to 2147483647, with no unit");
    return TUTTI_OK;
}

static tutti_status parse_timeout(const tutti_setting *setting, const char *text, void *field)
{
    const locale_t c_locale = newlocale(LC_ALL_MASK, "C", NULL); /* the program's may want "0,5" */
    if (!c_locale)
        return tutti_fail_memory("a locale");
    char *end;
    const double seconds = strtod_l(text, &end, c_locale);
    freelocale(c_locale);

    if (end == text || !is_blank(end) || !(seconds >= 0 && seconds <= INT_MAX))
        return refuse(setting, text, "a number of seconds such as 30 or 0.5, or 0 for no limit");
    *(tutti_time *)field = seconds == 0 ? TUTTI_FOREVER : (tutti_time)(seconds * TUTTI_SECOND);
    return TUTTI_OK;
}

/* A host is asked once a second. */
static tutti_status parse_silence(const tutti_setting *setting, const char *text, void *field)
{
    const tutti_status status = parse_timeout(setting, text, field);

    if (status == TUTTI_OK && *(tutti_time *)field < 2 * TUTTI_SECOND)
        return refuse(setting, text, "at least 2 seconds, or 0 for no limit");
    return status;
}

static tutti_status parse_choice(const tutti_setting *setting, const char *text, void *field)
{
    const char *word = skip_blanks(text);
    char expected[256] = "one of";

    for (int i = 0; setting->choices[i]; i++) {
        const char *choice = setting->choices[i];
        if (strncasecmp(word, choice, strlen(choice)) == 0 && is_blank(word + strlen(choice))) {
            *(int *)field = i;
            return TUTTI_OK;
        }
        const size_t used = strlen(expected);
        snprintf(expected + used, sizeof expected - used, "%s %s", i ? "," : "", choice);
    }
    return refuse(setting, text, expected);
}

static tutti_status parse_determinism(const tutti_setting *setting, const char *text, void *field)
{
    *(int *)field = TUTTI_DETERMINISM_UNSET;
    return *text ? parse_choice(setting, text, field) : TUTTI_OK;
}

static tutti_status parse_base_port(const tutti_setting *setting, const char *text, void *field)
{
    *(int *)field = 0;
    if (*text && !tutti_parse_int(text, 1024, 65520, field))
        return refuse(setting, text, "a port from 1024 to 65520");
    return TUTTI_OK;
}

bool tutti_next_port_range(const char **list, int *first, int *last)
{
    char *end;
    const long low = strtol(*list, &end, 10);
    const long high = *skip_blanks(end) == '-' ? strtol(skip_blanks(end) + 1, &end, 10) : low;
    const char *rest = skip_blanks(end);

    if (low < 1 || high < low || high > UINT16_MAX || (*rest && *rest != ','))
        return false;
    *first = (int)low;
    *last = (int)high;
    *list = *rest ? rest + 1 : rest;
    return true;
}

static tutti_status parse_port_ranges(const tutti_setting *setting, const char *text, void *field)
{
    const char *rest = strcasecmp(text, "auto") == 0 ? "" : text;
    int first, last;

    while (!is_blank(rest))
        if (!tutti_next_port_range(&rest, &first, &last))
            return refuse(setting, text, "auto, or ports from 1 to 65535 as in 6000,6100-6150");
    return parse_text(setting, text, field);
}

static tutti_status parse_between(const tutti_setting *setting, const char *text, int least,
                                  int most, void *field)
{
    char expected[64];

    if (tutti_parse_int(text, least, most, field))
        return TUTTI_OK;
    snprintf(expected, sizeof expected, "a whole number from %d to %d", least, most);
    return refuse(setting, text, expected);
}

static tutti_status parse_gid_index(const tutti_setting *setting, const char *text, void *field)
{
    *(int *)field = -1;
    return *text ? parse_between(setting, text, 0, 255, field) : TUTTI_OK;
}

static tutti_status parse_traffic_class(const tutti_setting *setting, const char *text, void *field)
{
    if (!tutti_parse_int(text, 0, INT_MAX, field) || !tutti_is_traffic_class(*(int *)field))
        return refuse(setting, text, "a multiple of 4 from 0 to 252");
    return TUTTI_OK;
}

static tutti_status parse_service_level(const tutti_setting *setting, const char *text, void *field)
{
    return parse_between(setting, text, 0, TUTTI_MOST_SERVICE_LEVEL, field);
}

static tutti_status parse_exponent(const tutti_setting *setting, const char *text, void *field)
{
    return parse_between(setting, text, 0, 31, field);
}

static tutti_status parse_retries(const tutti_setting *setting, const char *text, void *field)
{
    return parse_between(setting, text, 1, 7, field);
}

static tutti_status parse_queue_pairs(const tutti_setting *setting, const char *text, void *field)
{
    return parse_between(setting, text, 1, TUTTI_MOST_QUEUE_PAIRS, field);
}

static tutti_status parse_threshold(const tutti_setting *setting, const char *text, void *field)
{
    return parse_between(setting, text, 1, 8192, field);
}

static tutti_status parse_topics(const tutti_setting *setting, const char *text, void *field)
{
    if (!tutti_parse_topics(text, field))
        return refuse(setting, text, "a list of alg, task and resource, maybe after ^ for all but");
    return TUTTI_OK;
}

static tutti_status parse_detectors(const tutti_setting *setting, const char *text, void *field)
{
    if (!tutti_parse_detectors(text, field))
        return refuse(setting, text, "a list such as cluster_heartbeat:on,stuck_detection:off");
    return TUTTI_OK;
}

static const char *const bit_names[] = {"0", "1", NULL};
static const char *const detour_names[] = {"detour:0", "detour:1", NULL};
static const char *const determinism_names[] = {"false", "true", "strict", NULL};

#define FIELD(name) offsetof(tutti_settings, name)

static const tutti_setting table[] = {
    {"TUTTI_LOG", "warn", "what goes to stderr", parse_choice, FIELD(log_level),
     tutti_log_level_names},
    {"HCCL_ENTRY_LOG_ENABLE", "0", "1 logs the arguments of each operator", parse_choice,
     FIELD(logs_entries), bit_names},
    {"HCCL_DEBUG_CONFIG", "", "what else to log, of alg, task and resource", parse_topics,
     FIELD(log_topics), NULL},
    {"TUTTI_PLUGIN_PATH", "", "folders of plugins, separated by colons, searched first", parse_text,
     FIELD(plugin_path), NULL},
    {"TUTTI_TRACE", "", "folder into which each process writes a trace of its calls", parse_text,
     FIELD(trace_folder), NULL},
    {"TUTTI_HOST_ID", "", "ranks with different values count as on different hosts", parse_text,
     FIELD(host_id), NULL},
    {"HCCL_LOGIC_SUPERPOD_ID", "", "the pod of this rank's host, unless a rank table says",
     parse_text, FIELD(pod_id), NULL},
    {"TUTTI_TRANSPORTS", "shm,verbs,tcp", "transports that may be used, the preferred first",
     parse_text, FIELD(transports), NULL},
    {"TUTTI_ISA", "", "instruction set of the kernels: scalar, avx2, avx512 or neon; else the best",
     parse_text, FIELD(isa), NULL},
    {"TUTTI_DEVICES", "8", "number of devices that a process sees", parse_count, FIELD(devices),
     NULL},
    {"TUTTI_SOC_NAME", "Tutti", "what aclrtGetSocName returns", parse_text, FIELD(soc_name), NULL},
    {"TUTTI_PEDANTIC", "0", "1 refuses what an NPU would refuse", parse_choice, FIELD(is_pedantic),
     bit_names},
    {"HCCL_ALGO", "", "algorithms to force, as in ring or level1:NHR", parse_text, FIELD(algorithm),
     NULL},
    {"TUTTI_TUNING", "", "tuning table, as `tutti tune` writes it; all ranks use rank 0's",
     parse_text, FIELD(tuning_file), NULL},
    {"HCCL_TUNER_PLUGIN", "none", "path of a tuner, which may adjust the executors' costs",
     parse_text, FIELD(tuner_plugin), NULL},
    {"HCCL_TUNER_CONFIG_FILE", "", "file for that tuner; all ranks use rank 0's", parse_text,
     FIELD(tuner_config_file), NULL},
    {"HCCL_DETERMINISTIC", "", "strict: one order of reduction, whatever the count or position",
     parse_determinism, FIELD(determinism), determinism_names},
    {"HCCL_OP_EXPANSION_MODE", "auto", "engine that runs the operators", parse_choice, FIELD(mode),
     tutti_mode_names},
    {"HCCL_BUFFSIZE", "200", "most staging memory of a rank in one communicator, in MiB",
     parse_count, FIELD(buffer_mib), NULL},
    {"HCCL_CONNECT_TIMEOUT", "120", "seconds to wait for all ranks to join; 0 is no limit",
     parse_timeout, FIELD(connect_timeout), NULL},
    {"HCCL_EXEC_TIMEOUT", "1836", "seconds that an operator waits for a peer; 0 is no limit",
     parse_timeout, FIELD(exec_timeout), NULL},
    {"TUTTI_WAIT_WARNING", "30", "seconds that an operator waits before it warns; 0 is never",
     parse_timeout, FIELD(wait_warning), NULL},
    {"TUTTI_SILENCE_TIMEOUT", "10", "seconds within which a silent host is given up; 0 is never",
     parse_silence, FIELD(silence_timeout), NULL},
    {"HCCL_DFS_CONFIG", "", "stuck_detection:off and cluster_heartbeat:off end the two above",
     parse_detectors, FIELD(disabled_detectors), NULL},
    {"HCCL_IF_IP", "", "this host's address, at which other hosts reach it", parse_text,
     FIELD(interface_ip), NULL},
    {"HCCL_SOCKET_IFNAME", "", "interfaces to choose from, as in eth,enp or =eth0 or ^docker",
     parse_text, FIELD(interface_names), NULL},
    {"HCCL_SOCKET_FAMILY", "auto", "kind of address to take from the interface", parse_choice,
     FIELD(socket_family), tutti_socket_family_names},
    {"HCCL_IF_BASE_PORT", "", "first of 32 TCP ports to listen on; else the system chooses",
     parse_base_port, FIELD(base_port), NULL},
    {"HCCL_HOST_SOCKET_PORT_RANGE", "", "TCP ports to listen on, as in 6000,6100-6150, or auto",
     parse_port_ranges, FIELD(port_ranges), NULL},
    {"HCCL_WHITELIST_DISABLE", "1", "0: only hosts in the whitelist may connect", parse_choice,
     FIELD(is_whitelist_disabled), bit_names},
    {"HCCL_WHITELIST_FILE", "", "JSON file whose array host_ip lists those hosts", parse_text,
     FIELD(whitelist_file), NULL},
    {"HCCL_DETOUR", "detour:0", "detour:1 stripes TCP links over several connections or interfaces",
     parse_choice, FIELD(wants_detours), detour_names},
    {"TUTTI_RDMA_DEVICE", "", "RDMA device, as in mlx5_0 or mlx5_0:1; else the best", parse_text,
     FIELD(rdma_device), NULL},
    {"TUTTI_RDMA_GID_INDEX", "", "entry of the RDMA port's GID table; else the best",
     parse_gid_index, FIELD(rdma_gid_index), NULL},
    {"HCCL_RDMA_TC", "132", "traffic class of RDMA packets: 4 times the DSCP", parse_traffic_class,
     FIELD(rdma_traffic_class), NULL},
    {"HCCL_RDMA_SL", "4", "service level of RDMA packets", parse_service_level,
     FIELD(rdma_service_level), NULL},
    {"HCCL_RDMA_TIMEOUT", "20", "RDMA sends again after 4.096 us times 2 to this power; 0 is never",
     parse_exponent, FIELD(rdma_timeout), NULL},
    {"HCCL_RDMA_RETRY_CNT", "6", "how often it does so before the link fails", parse_retries,
     FIELD(rdma_retries), NULL},
    {"HCCL_RDMA_QPS_PER_CONNECTION", "1", "queue pairs over which an RDMA link is spread",
     parse_queue_pairs, FIELD(rdma_queue_pairs), NULL},
    {"HCCL_MULTI_QP_THRESHOLD", "512", "KiB that a queue pair carries before the next has its turn",
     parse_threshold, FIELD(rdma_stripe_kib), NULL},
    {"TUTTI_JOB_KEY", "", "the job's secret, where no root info or PMIx carries one", parse_text,
     FIELD(job_key), NULL},
    {0},
};

const tutti_setting *tutti_settings_table(void)
{
    return table;
}

tutti_status tutti_settings_read(tutti_settings *settings)
{
    for (const tutti_setting *setting = table; setting->name; setting++) {
        const char *text = getenv(setting->name);
        if (!text || is_blank(text))
            text = setting->fallback;

        const tutti_status status =
            setting->parse(setting, text, (char *)settings + setting->offset);
        if (status != TUTTI_OK)
            return status;
        if (setting->offset == FIELD(log_level)) /* first, so that it covers the others' errors */
            tutti_log_set_level(settings->log_level);
    }
    tutti_log_set_topics(settings->log_topics | (settings->logs_entries ? TUTTI_TOPIC_ENTRY : 0));
    if (settings->disabled_detectors & TUTTI_DETECTOR_STUCK)
        settings->wait_warning = TUTTI_FOREVER;
    if (settings->disabled_detectors & TUTTI_DETECTOR_HEARTBEAT)
        settings->silence_timeout = TUTTI_FOREVER;
    return TUTTI_OK;
}
