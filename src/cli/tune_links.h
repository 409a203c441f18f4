/* tune_links.h - fits the tariffs of a job's links to the times of calls between two ranks.
 *
 * A machine's speed changes by the second, so the calls are timed in many short sittings. All ranks
 * call these together.
 */
#ifndef TUTTI_CLI_TUNE_LINKS_H
#define TUTTI_CLI_TUNE_LINKS_H

#include "analyze/machine.h"
#include "cli/member.h"

enum { TUNE_MOST_SITTINGS = 16 };

typedef struct tune_links tune_links;

tune_links *tune_links_open(const cli_member *job);

void tune_links_sit(tune_links *links, double seconds);

/* After one sitting or more. The result is right on rank 0, where a layer at which that has no peer
 * keeps its tariff. */
tutti_machine tune_links_close(tune_links *links);

#endif
