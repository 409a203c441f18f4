/* ranking.h - prints the candidates for a call, best first, and why each loses. */
#ifndef TUTTI_CLI_RANKING_H
#define TUTTI_CLI_RANKING_H

#include "cli/study.h"
#include "cli/types.h"

typedef struct cli_ranking_request {
    tutti_operator op;
    const cli_type *type;
    size_t bytes;   /* of the larger buffer */
    bool lists_all; /* executors, and not just the best of each algorithm; JSON always does */
    bool json;
} cli_ranking_request;

void cli_print_ranking(cli_study *study, const cli_ranking_request *request);

#endif
