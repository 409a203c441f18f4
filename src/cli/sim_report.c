#include "cli/sim_report.h"

#include "cli/operators.h"
#include "select/tuning_site.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct row {
    const tutti_sim_call *call;
    const tutti_sim_result *result;
    uint64_t bytes;      /* of the larger buffer */
    double algbw, busbw; /* in GB/s, as `tutti bench` has them */
} row;

static row row_of(const sim_report *report, const tutti_sim_call *call,
                  const tutti_sim_result *result)
{
    const tutti_traits *traits = &tutti_operators[report->options->op];
    const int ranks = report->machine->ranks;
    const cli_operator *op = cli_operators;
    row r = {call, result, .bytes = call->count * call->type->bytes};

    while (strcasecmp(op->name, traits->name) != 0)
        op++;
    r.bytes *= (uint64_t)tutti_block_count(traits, ranks, TUTTI_SCRATCH);
    r.algbw = result->seconds > 0 ? (double)r.bytes / result->seconds / 1e9 : 0;
    r.busbw = r.algbw * op->bus_factor(ranks);
    return r;
}

/* ---- The table ---- */

static const char *plural(int count)
{
    return count == 1 ? "" : "s";
}

static void print_links(const tutti_machine *machine)
{
    printf("#\n# %-8s", "links");
    for (const tutti_link_parameter *p = tutti_link_parameters; p->name; p++)
        printf("  %8s", p->name);
    for (int layer = 0; layer < machine->topology.layers; layer++) {
        printf("\n# %-8s", cli_layer_name(&machine->topology, layer));
        for (const tutti_link_parameter *p = tutti_link_parameters; p->name; p++) {
            const double value = tutti_link_parameter_get(p, &machine->tariffs[layer]);
            const int width = (int)TUTTI_MAX(strlen(p->name), 8);
            if (p->is_rate && value == 0)
                printf("  %*s", width, "no limit");
            else
                printf("  %*.4g", width, value);
        }
    }
    putchar('\n');
}

static void print_heading(const sim_report *report)
{
    const tutti_machine *machine = report->machine;
    const tutti_topology *topology = &machine->topology;

    printf("# Simulated %s of %s on %d rank%s of %d host%s",
           tutti_operators[report->options->op].name, report->options->type->name, machine->ranks,
           plural(machine->ranks), topology->counts[0], plural(topology->counts[0]));
    if (topology->layers > 2)
        printf(" in %d pods", topology->counts[1]);
    if (report->options->study.cluster.cpus)
        printf(", with %d CPU%s on each host", report->options->study.cluster.cpus,
               plural(report->options->study.cluster.cpus));
    putchar('\n');
    print_links(machine);

    printf("#\n#%*s", 66, "");
    for (int layer = 0; layer < topology->layers; layer++)
        printf(" %19s", cli_layer_name(topology, layer));
    printf("\n#%12s %14s %8s %8s %10s %9s", "size", "time", "algbw", "busbw", "passes", "steps");
    for (int layer = 0; layer < topology->layers; layer++)
        printf(" %6s %12s", "steps", "bytes");
    printf("  algorithm\n#%12s %14s %8s %8s %10s %9s", "(B)", "(us)", "(GB/s)", "(GB/s)", "",
           "(a pass)");
    for (int layer = 0; layer < topology->layers; layer++)
        printf(" %19s", "(busiest rank)");
    putchar('\n');
}

static void print_row(const sim_report *report, const row *r)
{
    const tutti_sim_result *result = r->result;

    printf("%13" PRIu64 " %14.2f %8.2f %8.2f %10" PRIu64 " %9d", r->bytes, result->seconds * 1e6,
           r->algbw, r->busbw, result->passes, result->steps);
    for (int layer = 0; layer < report->machine->topology.layers; layer++)
        printf(" %6d %12.0f", result->layers[layer].steps, result->layers[layer].rank_bytes);
    printf("  %s\n", r->call->executor->name);
    fflush(stdout);
}

/* ---- JSON ---- */

static void append(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) != 0)
        errx(EXIT_FAILURE, "cannot write the results as JSON");
}

static json_t *amount_to_json(double amount)
{
    return amount < 0x1p63 ? json_integer((json_int_t)amount) : json_real(amount);
}

static json_t *traffic_to_json(const tutti_topology *topology, const tutti_sim_layer *layers)
{
    json_t *array = json_array();

    for (int i = 0; i < topology->layers; i++)
        append(array, json_pack("{ss si so so so so}",                              //
                                "layer", cli_layer_name(topology, i),               //
                                "steps", layers[i].steps,                           //
                                "messages", amount_to_json(layers[i].messages),     //
                                "bytes", amount_to_json(layers[i].bytes),           //
                                "rank_bytes", amount_to_json(layers[i].rank_bytes), //
                                "host_bytes", amount_to_json(layers[i].host_bytes)));
    return array;
}

static json_t *row_to_json(const sim_report *report, const row *r)
{
    const tutti_sim_result *result = r->result;

    return json_pack("{sI sI ss sf sf sf si sI sI sI so}",         //
                     "size", (json_int_t)r->bytes,                 //
                     "count", (json_int_t)r->call->count,          //
                     "algorithm", r->call->executor->name,         //
                     "time_us", result->seconds * 1e6,             //
                     "algbw_gbs", r->algbw,                        //
                     "busbw_gbs", r->busbw,                        //
                     "steps", result->steps,                       //
                     "tile_bytes", (json_int_t)result->tile_bytes, //
                     "passes", (json_int_t)result->passes,         //
                     "passes_run", (json_int_t)result->passes_run, //
                     "layers", traffic_to_json(&report->machine->topology, result->layers));
}

static json_t *links_to_json(const tutti_machine *machine)
{
    json_t *array = json_array();

    for (int layer = 0; layer < machine->topology.layers; layer++) {
        json_t *link = json_pack("{ss}", "layer", cli_layer_name(&machine->topology, layer));
        for (const tutti_link_parameter *p = tutti_link_parameters; p->name; p++)
            json_object_set_new(link, p->name,
                                json_real(tutti_link_parameter_get(p, &machine->tariffs[layer])));
        append(array, link);
    }
    return array;
}

static void print_json(const sim_report *report)
{
    const tutti_machine *machine = report->machine;
    json_t *document = json_pack("{ss ss si si so so}",                                 //
                                 "operator", tutti_operators[report->options->op].name, //
                                 "type", report->options->type->name,                   //
                                 "ranks", machine->ranks,                               //
                                 "hosts", machine->topology.counts[0],                  //
                                 "links", links_to_json(machine),                       //
                                 "results", report->rows);

    if (json_dumpf(document, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(9)) != 0)
        errx(EXIT_FAILURE, "cannot write the results as JSON");
    putchar('\n');
    json_decref(document);
}

void sim_report_add(sim_report *report, const tutti_sim_call *call, const tutti_sim_result *result)
{
    const row r = row_of(report, call, result);
    const bool is_first = report->row_count++ == 0;

    if (report->options->json) {
        report->rows = is_first ? json_array() : report->rows;
        append(report->rows, row_to_json(report, &r));
        return;
    }
    if (is_first)
        print_heading(report);
    print_row(report, &r);
}

void sim_report_end(sim_report *report)
{
    if (report->options->json)
        print_json(report);
}
