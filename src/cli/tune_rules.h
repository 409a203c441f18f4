/* tune_rules.h - finds the fastest executors of a job, for each operator and range of sizes. */
#ifndef TUTTI_CLI_TUNE_RULES_H
#define TUTTI_CLI_TUNE_RULES_H

#include "base/array.h"
#include "cli/progress.h"
#include "cli/tune_links.h"
#include "cli/tuning_file.h"
#include "cli/workload.h"
#include "plan/operator.h"

typedef struct tune_request {
    bool operators[TUTTI_OPERATORS];
    size_t min_bytes, max_bytes;
    const cli_type *type;
    cli_memory memory;
} tune_request;

typedef struct tune_findings {
    TUTTI_ARRAY(cli_rule) rules;
    int cells, changed; /* that were measured, and in which the cost model's choice was beaten */
    int left_out;       /* for lack of time */
    double log_gain;    /* the sum, over the cells, of the logarithm of the speed-up */
} tune_findings;

/* All ranks call this, and find the same. The links get their sittings in between. `progress` may
 * be NULL. The caller frees the rules. */
tune_findings tune_rules(const cli_member *job, const tune_request *request, double seconds,
                         tune_links *links, cli_progress *progress);

#endif
