#include "comm/table_venue.h"

#include "base/array.h"
#include "base/field.h"
#include "base/hash.h"
#include "comm/table.h"
#include "comm/venue.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { DEFAULT_BASE_PORT = 60000 };

/* A variable that tells a launcher's jobs apart, and one that says how many ranks it started. */
typedef struct job_mark {
    const char *id, *size;
} job_mark;

static const char *variable(const char *name)
{
    const char *text = name ? getenv(name) : NULL;
    return text && *text ? text : NULL;
}

static bool is_rehearsal(void)
{
    return variable("TUTTI_REHEARSAL") != NULL;
}

static void mix_text(tutti_secret *secret, const char *text)
{
    tutti_secret_mix(secret, text, strlen(text) + 1);
}

/* Servers may each have a launcher of their own, whose id the others cannot know. */
static bool mix_mark(tutti_secret *secret, job_mark mark, const tutti_table *table)
{
    const char *id = variable(mark.id), *size = variable(mark.size);
    int started;

    if (!id || (table->servers > 1 && size && tutti_parse_int(size, 1, table->size - 1, &started)))
        return false;
    mix_text(secret, mark.id);
    mix_text(secret, id);
    return true;
}

static void mix_job(tutti_secret *secret, const tutti_table *table)
{
    const bool is_mpirun = variable("OMPI_COMM_WORLD_SIZE") != NULL;
    const job_mark marks[] = {
        {"PMIX_NAMESPACE", is_mpirun ? "OMPI_COMM_WORLD_SIZE" : "SLURM_STEP_NUM_TASKS"},
        {"SLURM_JOB_ID", NULL},
        {"SLURM_STEP_ID", "SLURM_STEP_NUM_TASKS"},
        {"MASTER_PORT", "WORLD_SIZE"},
    };

    if (mix_mark(secret, (job_mark){"TUTTI_JOB_ID", "WORLD_SIZE"}, table))
        return;
    for (size_t i = 0; i < TUTTI_COUNT(marks); i++)
        mix_mark(secret, marks[i], table);
}

/* Only the entry of rank 0 counts, so that ranks whose tables differ elsewhere still meet, and are
 * told so. Anybody on the host can see the name, so it must not betray the secret. */
static void derive_secret_and_name(tutti_venue *venue, const tutti_table *table, const char *name,
                                   const char *job_key)
{
    const uint64_t first_entry = tutti_table_hash(table, 1);
    const uid_t user = geteuid();

    mix_text(&venue->secret, job_key);
    tutti_secret_mix(&venue->secret, &first_entry, sizeof first_entry);
    mix_text(&venue->secret, name);
    mix_job(&venue->secret, table);
    if (venue->opens_on_demand) /* a local meeting admits only its own user */
        tutti_secret_mix(&venue->secret, &user, sizeof user);

    tutti_secret visible = venue->secret;
    mix_text(&visible, "name");
    snprintf(venue->name, sizeof venue->name, "tutti-table-%016" PRIx64,
             tutti_hash(TUTTI_HASH_START, &visible, sizeof visible));
}

static void place(tutti_venue *venue, const tutti_table *table, int rank)
{
    venue->is_placed = true;
    venue->place = table->ranks[rank].place;
    venue->table = tutti_table_hash(table, table->size);
}

static tutti_status meet_at_rank_0(tutti_venue *venue, const tutti_table *table, int rank,
                                   const tutti_settings *settings)
{
    if (table->dialling.status != TUTTI_OK)
        return tutti_fail(table->dialling.status, "%s", table->dialling.message);

    venue->address = table->ranks[0].address;
    venue->ports = 1;
    if (!venue->address.port)
        tutti_venue_choose_ports(venue, settings, DEFAULT_BASE_PORT);
    venue->is_host = rank == 0;
    venue->own_address = table->ranks[rank].address;
    venue->own_address.port = 0; /* each communicator listens on a port of its own */
    return TUTTI_OK;
}

static tutti_status load(const char *file, tutti_settings *settings, tutti_table *table)
{
    tutti_status status = tutti_settings_read(settings);
    if (status != TUTTI_OK)
        return status;

    status = tutti_table_load(file, settings->connect_timeout, table);
    return status == TUTTI_OK ? status : tutti_fail(status, "%s", tutti_error_message());
}

tutti_status tutti_table_venue(const char *file, uint32_t rank, const char *name,
                               tutti_venue *venue, int *size)
{
    tutti_settings settings;
    tutti_table table;
    tutti_status status = load(file, &settings, &table);
    if (status != TUTTI_OK)
        return status;

    *size = table.size;
    *venue = (tutti_venue){.opens_on_demand = table.servers == 1 || is_rehearsal()};
    if (rank >= (uint32_t)table.size)
        status = tutti_fail(HCCL_E_PARA, "rank is %u, but must be 0 to %d, a rank_id of %s", rank,
                            table.size - 1, tutti_file_in_words(file));
    else if (!venue->opens_on_demand)
        status = meet_at_rank_0(venue, &table, (int)rank, &settings);
    if (status == TUTTI_OK) {
        place(venue, &table, (int)rank);
        derive_secret_and_name(venue, &table, name, settings.job_key);
    }
    tutti_table_free(&table);
    return status;
}

tutti_status tutti_table_rehearse(tutti_venue *venue)
{
    const char *file = variable("TUTTI_REHEARSAL"), *id = variable("RANK_ID");
    tutti_settings settings;
    tutti_table table;
    int rank;

    if (!file || venue->is_placed)
        return TUTTI_OK;
    tutti_status status = load(file, &settings, &table);
    if (status != TUTTI_OK)
        return status;

    if (id && tutti_parse_int(id, 0, table.size - 1, &rank))
        place(venue, &table, rank);
    else
        status = tutti_fail(HCCL_E_PARA,
                            "RANK_ID is \"%.100s\", but must be a rank_id of %s, which this job "
                            "rehearses; leave both as `tutti run` set and found them",
                            id ? id : "", tutti_file_in_words(file));
    tutti_table_free(&table);
    return status;
}
