#include "comm/venue.h"

#include "base/hash.h"
#include "engine/signature.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct root_info {
    uint64_t version;
    char name[TUTTI_LOCAL_NAME_BYTES];
    uint64_t checksum;
} root_info;

static uint64_t checksum_of(const root_info *info)
{
    return tutti_hash(TUTTI_HASH_START, info, offsetof(root_info, checksum));
}

static tutti_status name_at_random(tutti_venue *venue)
{
    *venue = (tutti_venue){0};
    return tutti_local_new_name(venue->name) ? TUTTI_OK : tutti_fail_system("get random numbers");
}

tutti_status tutti_root_info_make(HcclRootInfo *result)
{
    tutti_venue venue;
    tutti_status status = name_at_random(&venue);
    if (status == TUTTI_OK)
        status = tutti_meeting_open(&venue);
    if (status != TUTTI_OK)
        return status;

    root_info info = {.version = TUTTI_MEETING_VERSION};
    memcpy(info.name, venue.name, sizeof info.name);
    info.checksum = checksum_of(&info);
    memset(result, 0, sizeof *result);
    memcpy(result, &info, sizeof info);
    return TUTTI_OK;
}

tutti_status tutti_root_info_read(const HcclRootInfo *given, tutti_venue *venue)
{
    root_info info;

    memcpy(&info, given, sizeof info);
    if (info.checksum != checksum_of(&info))
        return tutti_fail(HCCL_E_PARA,
                          "rootInfo is not what HcclGetRootInfo made; call that on one "
                          "rank, and copy all its bytes to the others");
    if (info.version != TUTTI_MEETING_VERSION)
        return tutti_fail(
            HCCL_E_PARA, "rootInfo comes from another version of Tutti; run the same on all ranks");
    *venue = (tutti_venue){0};
    memcpy(venue->name, info.name, sizeof venue->name);
    return TUTTI_OK;
}

static const char *variable(const char *name)
{
    const char *text = getenv(name);
    return text && *text ? text : NULL;
}

static tutti_status read_number(const char *name, int least, int most, int *value)
{
    const char *text = variable(name);

    if (text && tutti_parse_int(text, least, most, value))
        return TUTTI_OK;
    return tutti_fail(
        HCCL_E_PARA,
        "%s is \"%.100s\", but must be a number from %d to %d; start the program with "
        "`tutti run`",
        name, text ? text : "", least, most);
}

/* Going on alone would give each rank a wrong result, and no sign of it. */
static tutti_status refuse_other_launchers(void)
{
    static const char *const sizes[] = {"WORLD_SIZE", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE",
                                        "SLURM_STEP_NUM_TASKS"};
    static const char *const ranks[] = {"RANK", "PMIX_RANK"};
    const char *witness = NULL;
    int number;

    for (size_t i = 0; i < TUTTI_COUNT(ranks); i++)
        if (variable(ranks[i]) && !tutti_parse_int(variable(ranks[i]), 0, 0, &number))
            witness = ranks[i];
    for (size_t i = 0; i < TUTTI_COUNT(sizes); i++)
        if (variable(sizes[i]) && !tutti_parse_int(variable(sizes[i]), 1, 1, &number))
            witness = sizes[i];
    if (!witness)
        return TUTTI_OK;
    return tutti_fail(HCCL_E_PARA,
                      "%s is \"%.100s\", but tutti_comm_init can join only a job of `tutti run`; "
                      "start the program with that, or use HcclCommInitRootInfo",
                      witness, variable(witness));
}

tutti_status tutti_launcher_read(tutti_venue *venue, int *rank, int *size)
{
    static atomic_uint meetings;
    const char *job = variable("TUTTI_JOB_ID");

    *rank = 0;
    *size = 1;
    tutti_status status =
        job ? read_number("WORLD_SIZE", 1, TUTTI_MOST_RANKS, size) : refuse_other_launchers();
    if (status == TUTTI_OK)
        status = job ? read_number("RANK", 0, *size - 1, rank) : name_at_random(venue);
    if (status == TUTTI_OK && job)
        snprintf(venue->name, sizeof venue->name, "tutti-job-%016" PRIx64 "-%u",
                 tutti_hash_text(TUTTI_HASH_START, job), meetings++);
    venue->opens_on_demand = true;
    return status;
}
