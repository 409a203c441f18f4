/* Making and destroying communicators. */
#include "api/hccl_check.h"
#include "api/hccl_group.h"
#include "api/hccl_pedantic.h"
#include "api/hccl_state.h"
#include "comm/derive.h"
#include "comm/table_venue.h"
#include "comm/venue.h"
#include "stream/device.h"

#include <tutti/tutti.h>

#include <pthread.h>
#include <stdlib.h>

#define NO_SUB_COMM UINT64_C(0xFFFFFFFF)

HcclResult HcclGetRootInfo(HcclRootInfo *rootInfo)
{
    tutti_settings settings;

    if (!rootInfo)
        return tutti_fail_null("rootInfo");
    tutti_status status = tutti_settings_read(&settings);
    if (status == TUTTI_OK)
        status = tutti_pedantic_check_device();
    return status == TUTTI_OK ? tutti_root_info_make(rootInfo) : status;
}

static tutti_status join(tutti_venue *venue, int rank, int size, const HcclCommConfig *config,
                         HcclComm *comm)
{
    tutti_joining *joining;
    tutti_status status = tutti_pedantic_check_device();

    if (status == TUTTI_OK && tutti_group_is_open())
        status = tutti_group_expect_joining();
    if (status == TUTTI_OK)
        status = tutti_table_rehearse(venue);
    if (status == TUTTI_OK)
        status = tutti_join_begin(venue, rank, size, config, &joining);
    if (status != TUTTI_OK)
        return status;
    if (!tutti_group_is_open())
        return tutti_join_end(joining, comm);
    tutti_group_add_joining(joining, comm);
    return TUTTI_OK;
}

static tutti_status check_size(const char *name, uint32_t size)
{
    if (size >= 1 && size <= TUTTI_MOST_RANKS)
        return TUTTI_OK;
    return tutti_fail(HCCL_E_PARA, "%s is %u, but a communicator has 1 to %d ranks", name, size,
                      TUTTI_MOST_RANKS);
}

static tutti_status join_root(uint32_t size, const HcclRootInfo *info, uint32_t rank,
                              const HcclCommConfig *config, HcclComm *comm)
{
    tutti_venue venue;

    if (!info || !comm)
        return tutti_fail_null(info ? "comm" : "rootInfo");
    tutti_status status = check_size("nRanks", size);
    if (status == TUTTI_OK && rank >= size)
        return tutti_fail(HCCL_E_PARA, "rank is %u, but with nRanks %u it must be 0 to %u", rank,
                          size, size - 1);
    if (status == TUTTI_OK)
        status = tutti_root_info_read(info, &venue);
    return status == TUTTI_OK ? join(&venue, (int)rank, (int)size, config, comm) : status;
}

HcclResult HcclCommInitRootInfo(uint32_t nRanks, const HcclRootInfo *rootInfo, uint32_t rank,
                                HcclComm *comm)
{
    return join_root(nRanks, rootInfo, rank, NULL, comm);
}

HcclResult HcclCommInitRootInfoConfig(uint32_t nRanks, const HcclRootInfo *rootInfo, uint32_t rank,
                                      const HcclCommConfig *config, HcclComm *comm)
{
    return config ? join_root(nRanks, rootInfo, rank, config, comm) : tutti_fail_null("config");
}

static tutti_status join_table(const char *file, uint32_t rank, const HcclCommConfig *given,
                               HcclComm *comm)
{
    HcclCommConfig config;
    tutti_venue venue;
    int size;

    if (!file || !comm)
        return tutti_fail_null(file ? "comm" : "clusterInfo");
    tutti_status status = tutti_config_name(given, "hccl_world_group", &config);
    if (status != TUTTI_OK)
        return status;
    if (tutti_comm_exists(config.hcclCommName, tutti_device_in_use(), rank))
        return tutti_fail(HCCL_E_UNAVAIL,
                          "a communicator named \"%s\" exists already; destroy it, or choose "
                          "another hcclCommName",
                          config.hcclCommName);
    status = tutti_table_venue(file, rank, config.hcclCommName, &venue, &size);
    return status == TUTTI_OK ? join(&venue, (int)rank, size, &config, comm) : status;
}

HcclResult HcclCommInitClusterInfo(const char *clusterInfo, uint32_t rank, HcclComm *comm)
{
    return join_table(clusterInfo, rank, NULL, comm);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the interface is not ours
HcclResult HcclCommInitClusterInfoConfig(const char *clusterInfo, uint32_t rank,
                                         HcclCommConfig *config, HcclComm *comm)
{
    return config ? join_table(clusterInfo, rank, config, comm) : tutti_fail_null("config");
}

static tutti_status join_launcher(HcclComm *comm)
{
    tutti_venue venue;
    int rank, size;

    const tutti_status status = tutti_launcher_read(&venue, &rank, &size);
    return status == TUTTI_OK ? join(&venue, rank, size, NULL, comm) : status;
}

HcclResult tutti_comm_init(HcclComm *comm)
{
    static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;

    if (!comm)
        return tutti_fail_null("comm");
    pthread_mutex_lock(&one_at_a_time);
    const tutti_status status = join_launcher(comm);
    pthread_mutex_unlock(&one_at_a_time);
    return status;
}

/* Each entry must be below `limit`, and none may come twice. */
static tutti_status check_list(const char *name, const uint32_t *list, uint32_t count, int limit,
                               const char *what_limits)
{
    for (uint32_t i = 0; i < count; i++) {
        if (list[i] >= (uint32_t)limit)
            return tutti_fail(HCCL_E_PARA, "%s[%u] is %d, but must be 0 to %d, as %s", name, i,
                              (int)list[i], limit - 1, what_limits);
        for (uint32_t k = 0; k < i; k++)
            if (list[k] == list[i])
                return tutti_fail(HCCL_E_PARA, "%s[%u] and %s[%u] are both %u; list each once",
                                  name, k, name, i, list[i]);
    }
    return TUTTI_OK;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the interface is not ours
HcclResult HcclCommInitAll(uint32_t ndev, int32_t *devices, HcclComm *comms)
{
    int device_count;

    if (!devices || !comms)
        return tutti_fail_null(devices ? "comms" : "devices");
    tutti_status status = check_size("ndev", ndev);
    if (status == TUTTI_OK)
        status = tutti_device_count(&device_count);
    if (status == TUTTI_OK)
        status = check_list("devices", (const uint32_t *)devices, ndev, device_count,
                            "TUTTI_DEVICES allows no more");
    return status == TUTTI_OK ? tutti_join_all((int)ndev, devices, comms) : status;
}

static tutti_status check_members(const tutti_comm *parent, const uint32_t *members, uint32_t size,
                                  uint32_t rank)
{
    if (size == 0 || size > (uint32_t)parent->size)
        return tutti_fail(HCCL_E_PARA, "rankNum is %u, but must be 1 to the parent's %d", size,
                          parent->size);
    if (rank >= size)
        return tutti_fail(HCCL_E_PARA,
                          "subCommRankId is %u, but with rankNum %u it must be 0 to %u", rank, size,
                          size - 1);
    if (members[rank] != (uint32_t)parent->rank)
        return tutti_fail(
            HCCL_E_PARA,
            "rankIds[%u] is %u, but the caller is rank %d; pass its place in the list "
            "as subCommRankId",
            rank, members[rank], parent->rank);
    return check_list("rankIds", members, size, parent->size, "the parent has no more ranks");
}

HcclResult HcclCreateSubCommConfig(HcclComm *comm, uint32_t rankNum, uint32_t *rankIds,
                                   uint64_t subCommId, uint32_t subCommRankId,
                                   HcclCommConfig *config, HcclComm *subComm)
{
    tutti_comm *parent;

    if (!rankIds && subCommId == NO_SUB_COMM)
        return HCCL_SUCCESS;
    if (!rankIds || subCommId == NO_SUB_COMM)
        return tutti_fail(HCCL_E_PARA, "rankIds is NULL or subCommId is 0xFFFFFFFF; a rank that is "
                                       "no member passes both, and a member neither");
    if (!comm || !subComm)
        return tutti_fail_null(comm ? "subComm" : "comm");
    if (!config)
        return tutti_fail_null("config");

    tutti_status status = tutti_comm_lock(*comm, &parent);
    if (status != TUTTI_OK)
        return status;
    status = check_members(parent, rankIds, rankNum, subCommRankId);
    if (status == TUTTI_OK)
        status = tutti_pedantic_check_split(parent);
    if (status == TUTTI_OK)
        status = tutti_derive_part(parent, rankIds, (int)rankNum, (int)subCommRankId, subCommId,
                                   config, subComm);
    tutti_comm_unlock(parent);
    return status;
}

HcclResult HcclCommDestroy(HcclComm comm)
{
    if (!comm)
        return HCCL_SUCCESS;
    return tutti_group_is_open() ? tutti_group_add_destruction(comm) : tutti_state_destroy(comm);
}
