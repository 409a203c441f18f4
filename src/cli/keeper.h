/* keeper.h - the process that starts a job's ranks, watches them and clears up after them. */
#ifndef TUTTI_CLI_KEEPER_H
#define TUTTI_CLI_KEEPER_H

#include "cli/spawn.h"

/* Runs the job and returns its exit status. The caller is a fresh child of the launcher, with the
 * watched signals blocked. */
int cli_keep(const cli_job *job);

/* Turns a status from waitpid into the one that a shell would show. */
int cli_exit_status(int wait_status);

#endif
