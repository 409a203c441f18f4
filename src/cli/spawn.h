/* spawn.h - starts the ranks of a job, each with its variables, cores and input. */
#ifndef TUTTI_CLI_SPAWN_H
#define TUTTI_CLI_SPAWN_H

#include "cli/launch.h"

#include <signal.h>
#include <sys/types.h>

typedef struct cli_job {
    int ranks;
    cli_bind bind;
    bool keeps_going; /* when a rank fails */
    char **command;
    const char *table; /* the rank table that it rehearses, or NULL */
    pid_t launcher;
    sigset_t watched;       /* by the launcher and the keeper */
    sigset_t original_mask; /* which the ranks get back */
} cli_job;

/* Stores the ranks' pids and returns 0. At the first rank that cannot start, it says why and
 * returns an exit status; the earlier ones are then the caller's to end. */
int cli_spawn_ranks(const cli_job *job, pid_t *pids);

#endif
