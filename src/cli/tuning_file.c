#include "cli/tuning_file.h"

#include "cli/args.h"
#include "cli/replacement.h"
#include "kernel/kernel.h"
#include "plan/operator.h"

#include <jansson.h>
#include <stdlib.h>

enum { FORMAT = 1, DIGITS = 6 };

/* Jansson breaks every line or none, and people read and edit a table best with a rule to a line.
 * So it writes the lines, and this file what stands round them. Takes `value` over. */
static bool print(FILE *out, const char *before, json_t *value)
{
    const bool is_printed =
        value && fputs(before, out) >= 0 &&
        json_dumpf(value, out, JSON_ENCODE_ANY | JSON_REAL_PRECISION(DIGITS)) == 0;

    json_decref(value);
    return is_printed;
}

/* Both take their arguments over, and give NULL if one is. */
static json_t *with_item(json_t *list, json_t *item)
{
    if (json_array_append_new(list, item) == 0)
        return list;
    json_decref(list);
    return NULL;
}

static json_t *with_member(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

/* One number, if all hosts have as many. */
static json_t *ranks_on_hosts(const int *counts, int hosts)
{
    int alike = 1;

    while (alike < hosts && counts[alike] == counts[0])
        alike++;
    if (alike == hosts)
        return json_integer(counts[0]);

    json_t *list = json_array();
    for (int host = 0; host < hosts; host++)
        list = with_item(list, json_integer(counts[host]));
    return list;
}

static json_t *topology_of(const tutti_site *site)
{
    int hosts, pods;
    int *counts = tutti_site_count_ranks(site, &hosts, &pods);
    if (!counts)
        return NULL;

    json_t *transports = json_array();
    for (int layer = 0; layer < tutti_site_layers(site); layer++)
        transports = with_item(transports, json_string(tutti_site_transport(site, layer)));
    json_t *topology = json_pack("{si so si si so}", "ranks", site->machine->ranks,
                                 "ranks_per_host", ranks_on_hosts(counts, hosts), "pods", pods,
                                 "cpus", site->machine->cpus, "transports", transports);
    free(counts);
    return topology;
}

static bool print_links(FILE *out, const tutti_site *site)
{
    for (int layer = 0; layer < tutti_site_layers(site); layer++) {
        const tutti_tariff *tariff = &site->machine->tariffs[layer];
        json_t *link = json_object();

        for (const tutti_link_parameter *p = tutti_link_parameters; p->name; p++)
            link = with_member(link, p->name, json_real(tutti_link_parameter_get(p, tariff)));
        if (!print(out, layer ? ",\n    " : ",\n  \"links\": [\n    ", link))
            return false;
    }
    return fputs("\n  ]", out) >= 0;
}

static json_t *size_of(uint64_t bytes)
{
    return json_string(cli_format_size(bytes).text);
}

static json_t *rule_of(const cli_rule *rule)
{
    json_t *object = with_member(json_object(), "from", size_of(rule->from));

    if (rule->below)
        object = with_member(object, "below", size_of(rule->below));
    object = with_member(object, "executor", json_string(rule->executor));
    if (rule->measured_us > 0) {
        object = with_member(object, "measured_at", size_of(rule->measured_bytes));
        object = with_member(object, "measured_us", json_real(rule->measured_us));
    }
    return object;
}

static bool print_rules(FILE *out, const cli_tuning *tuning)
{
    const char *separator = "\n    ";
    bool is_printed = fputs(",\n  \"rules\": {", out) >= 0;

    for (tutti_operator op = 0; (int)op < TUTTI_OPERATORS; op++) {
        size_t count = 0;

        for (size_t i = 0; is_printed && i < tuning->rule_count; i++) {
            if (tuning->rules[i].op != op)
                continue;
            if (count++ == 0)
                is_printed = print(out, separator, json_string(tutti_operators[op].name));
            is_printed &=
                print(out, count > 1 ? ",\n      " : ": [\n      ", rule_of(&tuning->rules[i]));
        }
        if (count) {
            is_printed &= fputs("\n    ]", out) >= 0;
            separator = ",\n    ";
        }
    }
    return is_printed && fputs("\n  }", out) >= 0;
}

static bool print_table(FILE *out, const void *context)
{
    const cli_tuning *tuning = context;

    return print(out, "{\n  \"version\": ", json_integer(FORMAT)) &&
           print(out, ",\n  \"topology\": ", topology_of(&tuning->site)) &&
           print_links(out, &tuning->site) &&
           print(out, ",\n  \"type\": ", json_string(tutti_type_of(tuning->type)->name)) &&
           print_rules(out, tuning) && fputs("\n}\n", out) >= 0;
}

bool cli_tuning_can_write(const char *path)
{
    return cli_can_replace(path);
}

bool cli_tuning_write(const char *path, const cli_tuning *tuning)
{
    return cli_replace(path, print_table, tuning);
}
