/* listing.h - one rank's schedule or plan in words, on standard output. */
#ifndef TUTTI_CLI_LISTING_H
#define TUTTI_CLI_LISTING_H

#include "plan/plan.h"

void cli_list_script(const tutti_script *script);

/* The plan is the one that was lowered from the script. */
void cli_list_plan(const tutti_script *script, const tutti_plan *plan);

#endif
