/* binding.h - shares out the cores that this process may use among the ranks of a job.
 *
 * Shares follow the machine's tree, so that each stays within a NUMA node and a cache where it
 * can, and neighbouring ranks lie close. Ranks that outnumber the cores take them in groups.
 */
#ifndef TUTTI_CLI_BINDING_H
#define TUTTI_CLI_BINDING_H

typedef struct cli_binding cli_binding;

/* Ends the program if the machine's layout cannot be read. */
cli_binding *cli_binding_plan(int ranks);

/* Confines the calling process to a rank's share, or warns that it cannot. */
void cli_binding_apply(const cli_binding *binding, int rank);

/* Accepts NULL. */
void cli_binding_free(cli_binding *binding);

#endif
