/* sim_report.h - what tutti sim prints: a table, row by row, or one JSON object at the end. */
#ifndef TUTTI_CLI_SIM_REPORT_H
#define TUTTI_CLI_SIM_REPORT_H

#include "analyze/sim.h"
#include "cli/sim_options.h"

#include <jansson.h>

/* Set the first two members, and zero the rest. */
typedef struct sim_report {
    const sim_options *options;
    const tutti_machine *machine;
    size_t row_count;
    json_t *rows;
} sim_report;

void sim_report_add(sim_report *report, const tutti_sim_call *call, const tutti_sim_result *result);
void sim_report_end(sim_report *report);

#endif
