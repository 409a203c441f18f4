/* tournament.h - finds the fastest executor for a call, by timing. All ranks call these together.
 */
#ifndef TUTTI_CLI_TOURNAMENT_H
#define TUTTI_CLI_TOURNAMENT_H

#include "analyze/sim.h"
#include "cli/stopwatch.h"
#include "comm/comm.h"

/* The communicator behind a member's handle. Only one thread may use it, so it is not locked. */
tutti_comm *cli_comm_of(const cli_member *member);

const cli_operator *cli_operator_of(tutti_operator op);

/* The workload, which has just been run, as the simulator takes it. */
tutti_sim_call cli_sim_call_of(const cli_workload *work);

/* The executors that can run the workload, which has just been run with none forced. The one that
 * was chosen comes first. The caller frees them. */
tutti_bids cli_entrants_for(const cli_workload *work);

/* Times the runners, drops the slower half, and so on, for about `seconds` if that allows each a
 * batch. They end up in the order of their places. */
void cli_hold_tournament(cli_runner *runners, size_t count, double seconds);

#endif
