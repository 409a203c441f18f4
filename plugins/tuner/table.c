/* The tuner that follows a tuning table. TUTTI_TUNING gives it one. */
#include "reader.h"

#include <limits.h>
#include <stdlib.h>

enum { FORMAT = 1, NO_LAYER = -1 };

static void check_version(const tutti_field *root)
{
    const tutti_field field = tutti_field_member(root, "version");
    int version;

    if (!tutti_field_is_number(&field, FORMAT, INT_MAX, &version))
        tutti_field_refuse(&field, "be %d in a tuning table, such as `tutti tune` writes", FORMAT);
    else if (version > FORMAT)
        tutti_field_refuse(&field,
                           "be %d, as this Tutti knows no newer format; upgrade it, or run `tutti "
                           "tune` again",
                           FORMAT);
}

/* With NO_LAYER, the parameters are only checked. */
static void read_link(table_reader *reader, const tutti_field *link, int layer)
{
    const tutti_tuner_job *job = reader->job;
    const char *name;
    const json_t *value;

    if (!json_is_object(link->value))
        tutti_field_refuse(link, "be an object such as {\"latency_us\": 5}");
    json_object_foreach((json_t *)link->value, name, value)
    {
        const tutti_field field = tutti_field_member(link, name);
        const char *demand = NULL;
        table_quantity quantity;

        if (job->get_link(job, 0, name) < 0)
            table_pass_over(reader, link, name);
        else if (table_read_quantity(&field, &quantity) && !*quantity.unit)
            demand = job->set_link(job, layer, name, quantity.number);
        else if (tutti_field_is_given(&field))
            demand = "be a number such as 2.5, with no unit";
        if (demand)
            tutti_field_refuse(&field, "%s", demand);
    }
}

static void read_links(table_reader *reader, const tutti_field *links, const tutti_field *topology,
                       bool are_taken)
{
    const tutti_tuner_job *job = reader->job;
    const int layers = tutti_field_is_given(links) ? tutti_field_length(links, 0, MOST_LAYERS) : 0;

    for (int layer = 0; layer < layers; layer++) {
        const tutti_field link = tutti_field_item(links, layer);
        const bool is_foreign = table_has_other_transport(topology, job, layer);

        if (!tutti_field_is_given(&link))
            continue;
        if (is_foreign && job->wants_links)
            job->log(job, TUTTI_TUNER_WARNING,
                     "the link of layer %d in tuning table %s is of another transport, and is "
                     "passed over",
                     layer, job->config_file);
        read_link(reader, &link, are_taken && !is_foreign ? layer : NO_LAYER);
    }
}

/* A part is expected to differ, and has its link parameters from the whole. */
static void announce(const tutti_tuner_job *job, const char *difference)
{
    if (!*difference)
        job->log(job, TUTTI_TUNER_INFO, "tuning table %s is used", job->config_file);
    else if (job->wants_links || job->is_part)
        job->log(job, job->is_part ? TUTTI_TUNER_INFO : TUTTI_TUNER_WARNING,
                 "tuning table %s was made for another topology (%s), so its rules are passed over",
                 job->config_file, difference);
    else
        job->log(
            job, TUTTI_TUNER_WARNING,
            "tuning table %s was made for another topology (%s) and is passed over; run `tutti "
            "tune` on this one",
            job->config_file, difference);
}

static void read_table(const tutti_tuner_job *job, const tutti_field *root, table_rules *rules)
{
    static const char *const keys[] = {"version", "topology", "links", "type", "rules", NULL};
    const tutti_field topology = tutti_field_member(root, "topology");
    const tutti_field links = tutti_field_member(root, "links");
    const tutti_field lists = tutti_field_member(root, "rules");
    table_reader reader = {.job = job};

    table_check_keys(&reader, root, keys);
    const table_difference difference = table_compare_topology(&reader, &topology);
    const bool fits = !*difference.text;

    /* A table for any topology numbers its layers as the whole job does. */
    const bool has_these_layers = fits && (!job->is_part || tutti_field_is_given(&topology));
    read_links(&reader, &links, &topology, has_these_layers || job->wants_links);
    if (tutti_field_is_given(&lists) || !tutti_field_is_given(&links))
        table_rules_read(&reader, &lists, rules);
    if (!fits)
        table_rules_clear(rules);
    if (!tutti_field_has_failed(root))
        announce(job, difference.text);
}

static bool read_config(const tutti_tuner_job *job, table_rules *rules)
{
    const tutti_document document = {.kind = "tuning table", .file = job->config_file};
    tutti_failure failure = {0};
    json_t *json = tutti_document_decode(&document, job->config, job->config_bytes, &failure);
    const tutti_field root = {.document = &document, .failure = &failure, .value = json};

    check_version(&root);
    if (!tutti_field_has_failed(&root))
        read_table(job, &root, rules);
    json_decref(json);
    if (tutti_field_has_failed(&root))
        job->log(job, TUTTI_TUNER_ERROR, "%s", failure.message);
    return !tutti_field_has_failed(&root);
}

static void close_table(void *rules)
{
    table_rules_clear(rules);
    free(rules);
}

static bool refuse(const tutti_tuner_job *job, const char *reason)
{
    job->log(job, TUTTI_TUNER_ERROR, "%s", reason);
    return false;
}

static bool open_table(const tutti_tuner_job *job, void **state)
{
    if (!*job->config_file)
        return refuse(job, "the table tuner has no table; name one in HCCL_TUNER_CONFIG_FILE");
    table_rules *rules = calloc(1, sizeof *rules);
    if (!rules)
        return refuse(job, "no memory for a tuning table; free some, or raise the process's limit");

    if (!read_config(job, rules)) {
        close_table(rules);
        return false;
    }
    *state = rules;
    return true;
}

/* A bound within the range counts as at its start, so that a rule holds at its own `from`. */
static const char *propose(const void *rules, const tutti_tuner_call *call)
{
    return table_rules_find(rules, call->op, call->most_bytes);
}

TUTTI_TUNER(.help = "follows the tuning table that TUTTI_TUNING names", .open = open_table,
            .close = close_table, .propose = propose);
