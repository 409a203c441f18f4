/* Where a table's ranks would meet, and what tells its jobs apart. Nothing connects. */
#include "../tap.h"
#include "comm/table_venue.h"
#include "draft.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const draft one = {"1.0", .hosts = "aa"}, two = {"1.0", .hosts = "bba"};

static tutti_venue named_venue_of(draft spec, uint32_t rank, const char *name)
{
    const draft_file file = draft_write(spec);
    tutti_venue venue;
    int size;

    if (tutti_table_venue(file.path, rank, name, &venue, &size) != TUTTI_OK)
        abort();
    close(file.fd);
    return venue;
}

static tutti_venue venue_of(draft spec, uint32_t rank)
{
    return named_venue_of(spec, rank, "world");
}

static bool is_at(tutti_ip address, const char *text)
{
    return strcmp(tutti_ip_in_words(&address).text, text) == 0;
}

static bool is_local(tutti_venue venue)
{
    return venue.opens_on_demand && venue.is_placed && !venue.ports && !venue.is_host &&
           !tutti_ip_is_set(&venue.own_address);
}

static void test_addresses(void)
{
    tutti_venue venue = venue_of(two, 2);
    tap_ok(is_at(venue.address, "127.0.0.2:60000") && venue.ports == 32,
           "servers meet at rank 0's address, on 32 ports from 60000");
    tap_ok(is_at(venue.own_address, "127.0.0.1"), "a rank gives out its own address");
    tap_ok(venue_of(two, 0).is_host && !venue_of(two, 1).is_host, "rank 0 alone is the host");

    setenv("HCCL_IF_BASE_PORT", "50000", 1);
    tap_is(venue_of(two, 2).address.port, 50000, "HCCL_IF_BASE_PORT moves the ports");
    setenv("HCCL_HOST_SOCKET_PORT_RANGE", "6000,7000-7009", 1);
    venue = venue_of(two, 2);
    tap_ok(venue.address.port == 7000 && venue.ports == 10, "a list of ports beats that");
    setenv("HCCL_HOST_SOCKET_PORT_RANGE", "7000-7999", 1);
    venue = venue_of(two, 2);
    tap_ok(venue.address.port == 7968 && venue.ports == 32, "of many, the last 32 are taken");
    venue = venue_of((draft){"2.0", "ab", .port = 2000}, 0);
    tap_ok(venue.address.port == 2000 && venue.ports == 1, "a port in the table beats both");
    tap_is(venue.own_address.port, 0, "and is left to the meeting");

    tap_ok(is_local(venue_of((draft){"1.0", "aa", .port = 2000}, 0)), "one server meets locally");
    setenv("TUTTI_REHEARSAL", "table.json", 1);
    tap_ok(is_local(venue_of(two, 0)), "so does a rehearsal");
    clearenv();
}

static bool meet(tutti_venue a, tutti_venue b)
{
    return strcmp(a.name, b.name) == 0 && memcmp(&a.secret, &b.secret, sizeof a.secret) == 0;
}

static bool stay_apart(tutti_venue a, tutti_venue b)
{
    return strcmp(a.name, b.name) != 0 && memcmp(&a.secret, &b.secret, sizeof a.secret) != 0;
}

static tutti_venue venue_with(draft spec, const char *variable, const char *value)
{
    setenv(variable, value, 1);
    const tutti_venue venue = venue_of(spec, 0);
    unsetenv(variable);
    return venue;
}

static void test_jobs(void)
{
    static const char *const ids[] = {"TUTTI_JOB_KEY", "TUTTI_JOB_ID",  "PMIX_NAMESPACE",
                                      "SLURM_JOB_ID",  "SLURM_STEP_ID", "MASTER_PORT"};

    for (size_t i = 0; i < sizeof ids / sizeof *ids; i++)
        tap_ok(stay_apart(venue_with(one, ids[i], "1"), venue_with(one, ids[i], "2")) &&
                   stay_apart(venue_with(two, ids[i], "1"), venue_with(two, ids[i], "2")),
               "%s tells jobs apart", ids[i]);
    tap_ok(stay_apart(named_venue_of(two, 0, "x"), named_venue_of(two, 0, "y")),
           "so does the communicator's name");

    const tutti_venue other = venue_of((draft){"1.0", .hosts = "bab"}, 1);
    tap_ok(meet(venue_of(two, 0), other) && venue_of(two, 0).table != other.table,
           "tables that agree on rank 0 meet, and are known to differ");

    setenv("WORLD_SIZE", "2", 1);
    tap_ok(meet(venue_with(two, "TUTTI_JOB_ID", "1"), venue_with(two, "TUTTI_JOB_ID", "2")),
           "each server may have a launcher of its own");
    setenv("SLURM_STEP_NUM_TASKS", "1", 1);
    tap_ok(meet(venue_with(two, "PMIX_NAMESPACE", "1"), venue_with(two, "PMIX_NAMESPACE", "2")),
           "or a step of srun");
    setenv("TUTTI_JOB_ID", "1", 1);
    tap_ok(meet(venue_with(one, "SLURM_STEP_ID", "1"), venue_with(one, "SLURM_STEP_ID", "2")),
           "TUTTI_JOB_ID joins what launchers would keep apart");
}

int main(void)
{
    clearenv();
    test_addresses();
    test_jobs();
    return tap_done();
}
