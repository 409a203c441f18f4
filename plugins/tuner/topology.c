/* Whether a table was made for this job. Every member is read, so that a bad one is always found.
 */
#include "reader.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { MOST_NAME_CHARACTERS = 24 };

static void compare(const char *what, int there, int here, table_difference *difference)
{
    if (there != here && !*difference->text)
        snprintf(difference->text, sizeof difference->text, "%s: %d there, %d here", what, there,
                 here);
}

static int count_in(const tutti_field *topology, const char *key, int otherwise)
{
    const tutti_field field = tutti_field_member(topology, key);
    return tutti_field_is_given(&field) ? tutti_field_number(&field, 1, INT_MAX) : otherwise;
}

static void compare_hosts(const tutti_field *topology, const tutti_tuner_job *job,
                          table_difference *difference)
{
    const tutti_field list = tutti_field_member(topology, "ranks_per_host");
    const bool is_list = json_is_array(list.value);
    const int hosts = is_list ? tutti_field_length(&list, 1, INT_MAX) : job->hosts;

    compare("hosts", hosts, job->hosts, difference);
    for (int host = 0; tutti_field_is_given(&list) && host < hosts; host++) {
        const tutti_field entry = is_list ? tutti_field_item(&list, host) : list;
        const int ranks = tutti_field_number(&entry, 1, INT_MAX);

        if (host < job->hosts)
            compare("ranks on a host", ranks, job->ranks_on_host[host], difference);
    }
}

/* CPUs beyond one for each rank change nothing, and their number depends on the launcher. */
static void compare_cpus(const tutti_field *topology, const tutti_tuner_job *job,
                         table_difference *difference)
{
    const int cpus = count_in(topology, "cpus", job->cpus);

    if (cpus < job->ranks || job->cpus < job->ranks)
        compare("CPUs", cpus, job->cpus, difference);
}

/* A machine that is only described may have any network. */
static bool is_transport(const char *name, const char *own)
{
    return *own ? strcasecmp(name, own) == 0 : strcasecmp(name, "shm") != 0;
}

bool table_has_other_transport(const tutti_field *topology, const tutti_tuner_job *job, int layer)
{
    const json_t *list = json_object_get(topology->value, "transports");
    const char *name = json_string_value(json_array_get(list, (size_t)layer));

    return name && layer < job->layers && !is_transport(name, job->transports[layer]);
}

static void compare_transports(const tutti_field *topology, const tutti_tuner_job *job,
                               table_difference *difference)
{
    const tutti_field list = tutti_field_member(topology, "transports");
    const int layers = tutti_field_is_given(&list) ? tutti_field_length(&list, 1, MOST_LAYERS) : 0;

    compare("layers", layers ? layers : job->layers, job->layers, difference);
    for (int layer = 0; layer < layers; layer++) {
        const tutti_field entry = tutti_field_item(&list, layer);
        if (!tutti_field_is_given(&entry))
            continue;

        const tutti_label name = tutti_field_label(&entry, MOST_NAME_CHARACTERS);
        if (!*difference->text && !is_transport(name.text, job->transports[layer]))
            snprintf(difference->text, sizeof difference->text,
                     "transport of layer %d: %.150s there, %.30s here", layer,
                     tutti_value_in_words(entry.value).text,
                     *job->transports[layer] ? job->transports[layer] : "a network");
    }
}

table_difference table_compare_topology(table_reader *reader, const tutti_field *topology)
{
    static const char *const keys[] = {"ranks", "ranks_per_host", "pods",
                                       "cpus",  "transports",     NULL};
    const tutti_tuner_job *job = reader->job;
    table_difference difference = {""};

    if (!tutti_field_is_given(topology))
        return difference;
    table_check_keys(reader, topology, keys);
    compare("ranks", count_in(topology, "ranks", job->ranks), job->ranks, &difference);
    compare_hosts(topology, job, &difference);
    compare("pods", count_in(topology, "pods", job->pods), job->pods, &difference);
    compare_transports(topology, job, &difference);
    compare_cpus(topology, job, &difference);
    return difference;
}
