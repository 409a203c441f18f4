/* tune_links.h - fits the tariffs of a job's links to the times of calls between two ranks. */
#ifndef TUTTI_CLI_TUNE_LINKS_H
#define TUTTI_CLI_TUNE_LINKS_H

#include "analyze/machine.h"
#include "cli/member.h"

/* All ranks call this, for about `seconds`. Rank 0's machine is changed. A layer at which rank 0
 * has no peer keeps its tariff. */
void tune_links(const cli_member *job, double seconds, tutti_machine *machine);

#endif
