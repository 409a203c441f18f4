/* launch.h - runs the ranks of a job on this host, and leaves nothing behind.
 *
 * The caller forks a keeper, which starts the ranks and adopts their orphans. So the job is cleared
 * away even if the caller is killed outright. All stay in the caller's process group, so that the
 * terminal's input and job control reach them.
 */
#ifndef TUTTI_CLI_LAUNCH_H
#define TUTTI_CLI_LAUNCH_H

#include <stdbool.h>

enum { CLI_MAX_RANKS = 4096 };

typedef enum cli_bind { CLI_BIND_CORES, CLI_BIND_NONE } cli_bind;
extern const char *const cli_bind_names[];

/* Returns 0, or the status of the first rank to fail (128 + N for signal N). A signal that asks
 * the caller to stop ends the job first, and then the caller. The job's `launcher` and signals are
 * filled in here. */
struct cli_job;
int cli_launch_job(struct cli_job job);

/* Launches this very program, with these arguments after its name. */
int cli_launch_self(int ranks, cli_bind bind, int count, char **arguments);

/* Whether this process was launched as a rank, by any launcher that tutti_comm_init knows. */
bool cli_is_rank(void);

#endif
