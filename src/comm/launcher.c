/* Finds out who started this process, and from that its rank and where to meet the others. */
#include "comm/venue.h"

#include "base/module.h"
#include "comm/launcher_plugin.h"
#include "engine/signature.h"

#include <limits.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PMIX_FILE TUTTI_LAUNCHER_PREFIX "pmix.so"

/* MASTER_PORT is left to torchrun's store, and the next few to the stores of other jobs. */
enum { DISTANCE_FROM_MASTER = 111 };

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
    return tutti_fail(HCCL_E_PARA,
                      "%s is \"%.100s\", but must be a number from %d to %d; set it, or start the "
                      "program with `tutti run` or torchrun",
                      name, text ? text : "", least, most);
}

static tutti_status read_rank(int *rank, int *size)
{
    const tutti_status status = read_number("WORLD_SIZE", 1, TUTTI_MOST_RANKS, size);
    return status == TUTTI_OK ? read_number("RANK", 0, *size - 1, rank) : status;
}

/* Users set the id too, for jobs that span hosts. */
static bool is_under_tutti_run(void)
{
    const char *local = variable("LOCAL_WORLD_SIZE"), *all = variable("WORLD_SIZE");

    return variable("TUTTI_JOB_ID") && local && all && strcmp(local, all) == 0;
}

static tutti_status follow_tutti_run(tutti_venue *venue, int *rank, int *size)
{
    const char *job = variable("TUTTI_JOB_ID");
    const tutti_status status = read_rank(rank, size);

    if (status == TUTTI_OK)
        tutti_venue_derive(venue, &job, 1, "");
    venue->opens_on_demand = true;
    return status;
}

static bool is_own_name(const char *host)
{
    char own[HOST_NAME_MAX + 1] = "";
    return gethostname(own, sizeof own) == 0 && strcasecmp(host, own) == 0;
}

static tutti_status look_up(const char *host, tutti_venue *venue)
{
    struct addrinfo *found;
    const int error =
        getaddrinfo(host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (error && is_own_name(host))
        return TUTTI_OK; /* the local socket will do */
    if (error)
        return tutti_fail(HCCL_E_PARA,
                          "MASTER_ADDR is \"%.200s\", which cannot be looked up: %s; give the name "
                          "or address of rank 0's host",
                          host, gai_strerror(error));

    venue->address = tutti_ip_from_system(found->ai_addr);
    const struct addrinfo *other = found->ai_next;
    for (int i = 0; other && i < TUTTI_OTHER_ADDRESSES; other = other->ai_next)
        venue->other_addresses[i++] = tutti_ip_from_system(other->ai_addr);
    freeaddrinfo(found);
    return TUTTI_OK;
}

/* Rank 0 looks up no name: on its own host, that often gives a loopback address. */
static tutti_status locate_master(const char *host, tutti_venue *venue)
{
    if (tutti_ip_parse(strcasecmp(host, "localhost") == 0 ? "127.0.0.1" : host, &venue->address))
        return TUTTI_OK;
    venue->address = (tutti_ip){0};
    return venue->is_host ? TUTTI_OK : look_up(host, venue);
}

static tutti_status meet_nobody(tutti_venue *venue)
{
    venue->opens_on_demand = true;
    tutti_secret_make(&venue->secret);
    return tutti_local_new_name(venue->name) ? TUTTI_OK : tutti_fail_system("get random numbers");
}

/* Variables that are left over from elsewhere must not split a job into jobs of one. */
static tutti_status be_own_master(tutti_venue *venue)
{
    const char *started = variable("OMPI_COMM_WORLD_SIZE");

    if (!started && variable("PMIX_RANK"))
        started = variable("SLURM_STEP_NUM_TASKS");
    if (!started || strcmp(started, "1") == 0 || variable("TORCHELASTIC_RUN_ID"))
        return meet_nobody(venue);
    return tutti_fail(HCCL_E_PARA,
                      "WORLD_SIZE is 1, but mpirun or srun has started %.20s ranks; unset RANK and "
                      "WORLD_SIZE",
                      started);
}

/* The secret leaves out MASTER_ADDR, as hosts may have different names for one master. */
static tutti_status follow_master(const tutti_settings *settings, tutti_venue *venue, int *rank,
                                  int *size)
{
    const char *identity[] = {settings->job_key, variable("MASTER_PORT"),
                              variable("TORCHELASTIC_RUN_ID")};
    int port;

    tutti_status status = read_rank(rank, size);
    if (status == TUTTI_OK)
        status = read_number("MASTER_PORT", 1, UINT16_MAX, &port);
    if (status == TUTTI_OK && *size == 1)
        return be_own_master(venue);
    venue->is_host = *rank == 0;
    if (status == TUTTI_OK)
        status = locate_master(variable("MASTER_ADDR"), venue);
    if (status != TUTTI_OK)
        return status;

    const bool fits_above = port + DISTANCE_FROM_MASTER + TUTTI_MEETING_PORTS <= UINT16_MAX;
    tutti_venue_choose_ports(venue, settings, port + (fits_above ? 1 : -1) * DISTANCE_FROM_MASTER);
    tutti_venue_derive(venue, identity, TUTTI_COUNT(identity), variable("MASTER_ADDR"));
    return TUTTI_OK;
}

static tutti_status load_pmix(const tutti_settings *settings, const tutti_launcher **launcher)
{
    const void *descriptor = NULL;
    tutti_files files;
    tutti_status status = tutti_modules_list(settings->plugin_path, &files);

    for (size_t i = 0; status == TUTTI_OK && !descriptor && i < files.count; i++)
        if (strcmp(tutti_file_name(files.at[i]), PMIX_FILE) == 0 &&
            tutti_module_load(files.at[i], "tutti_launcher_plugin", &descriptor) != TUTTI_OK)
            status = tutti_fail(HCCL_E_OPEN_FILE_FAILURE, "%s cannot be used: %s", files.at[i],
                                tutti_error_message());
    tutti_files_free(&files);
    *launcher = descriptor;
    if (status != TUTTI_OK || (*launcher && (*launcher)->abi == TUTTI_LAUNCHER_ABI))
        return status;
    return tutti_fail(HCCL_E_NOT_SUPPORT,
                      "mpirun or srun started this program, but " PMIX_FILE " is missing or of "
                      "another Tutti; install libpmix-dev and build Tutti again, or use "
                      "HcclCommInitRootInfo");
}

static tutti_status fail_pmix(const char *reason)
{
    return tutti_fail(HCCL_E_UNAVAIL,
                      "cannot find the other ranks through PMIx: %s; see that the launcher started "
                      "this very process, and that every rank calls tutti_comm_init",
                      reason);
}

/* Rank 0 takes part even if it has failed, so that the others hear why. */
static tutti_status share_root_info(const tutti_launcher *launcher, int rank, tutti_time patience,
                                    tutti_venue *venue)
{
    struct {
        tutti_failure failure;
        HcclRootInfo info;
    } news = {0};

    if (rank == 0)
        tutti_failure_keep(&news.failure, tutti_root_info_make(&news.info));
    const char *reason = launcher->broadcast(&news, sizeof news, patience);
    if (reason)
        return fail_pmix(reason);
    if (news.failure.status == TUTTI_OK)
        return tutti_root_info_read(&news.info, venue);
    if (rank == 0)
        return tutti_failure_raise(&news.failure);
    return tutti_fail(HCCL_E_REMOTE, "rank 0 has failed: %.900s", news.failure.message);
}

static tutti_status follow_pmix(const tutti_settings *settings, tutti_venue *venue, int *rank,
                                int *size)
{
    const tutti_launcher *launcher;
    const tutti_status status = load_pmix(settings, &launcher);
    if (status != TUTTI_OK)
        return status;

    const char *reason = launcher->identify(rank, size);
    if (reason)
        return fail_pmix(reason);
    if (*size < 1 || *size > TUTTI_MOST_RANKS || *rank < 0 || *rank >= *size)
        return tutti_fail(HCCL_E_PARA,
                          "the launcher calls this rank %d of %d, but a communicator has 1 to %d "
                          "ranks",
                          *rank, *size, TUTTI_MOST_RANKS);
    return share_root_info(launcher, *rank, settings->connect_timeout, venue);
}

/* If there are other ranks, going on alone would give each a wrong result, and no sign of it. */
static tutti_status go_alone(tutti_venue *venue)
{
    static const char *const sizes[] = {"WORLD_SIZE", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE",
                                        "SLURM_STEP_NUM_TASKS"};
    const char *witness = NULL;
    int number;

    if (variable("RANK") && !tutti_parse_int(variable("RANK"), 0, 0, &number))
        witness = "RANK";
    for (size_t i = 0; i < TUTTI_COUNT(sizes); i++)
        if (variable(sizes[i]) && !tutti_parse_int(variable(sizes[i]), 1, 1, &number))
            witness = sizes[i];
    if (witness)
        return tutti_fail(HCCL_E_PARA,
                          "%s is \"%.100s\", but nothing says where the other ranks are; set RANK, "
                          "WORLD_SIZE, MASTER_ADDR and MASTER_PORT, start the program with `tutti "
                          "run`, Open MPI's mpirun or `srun --mpi=pmix`, or use "
                          "HcclCommInitRootInfo",
                          witness, variable(witness));
    return meet_nobody(venue);
}

tutti_status tutti_launcher_read(tutti_venue *venue, int *rank, int *size)
{
    tutti_settings settings;
    const tutti_status status = tutti_settings_read(&settings);
    if (status != TUTTI_OK)
        return status;

    *venue = (tutti_venue){0};
    *rank = 0;
    *size = 1;
    if (is_under_tutti_run())
        return follow_tutti_run(venue, rank, size);
    if (variable("RANK") && variable("MASTER_ADDR") && variable("MASTER_PORT"))
        return follow_master(&settings, venue, rank, size); /* first, as srun may start torchrun */
    return variable("PMIX_RANK") ? follow_pmix(&settings, venue, rank, size) : go_alone(venue);
}
