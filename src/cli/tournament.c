#include "cli/tournament.h"

#include <stdlib.h>
#include <strings.h>

tutti_comm *cli_comm_of(const cli_member *member)
{
    tutti_comm *comm;

    cli_require(tutti_comm_lock(member->comm, &comm), "look at the communicator");
    tutti_comm_unlock(comm);
    return comm;
}

tutti_operator cli_collective_of(const cli_operator *op)
{
    int found = 0;

    while (found < TUTTI_OPERATORS && strcasecmp(tutti_operators[found].name, op->name) != 0)
        found++;
    return (tutti_operator)found;
}

tutti_bids cli_entrants_for(const cli_workload *work)
{
    tutti_bids bids = {0};

    cli_require(
        tutti_call_rank(cli_comm_of(work->call.member), cli_collective_of(work->shape.op), &bids),
        "list the executors");
    while (bids.at[bids.count - 1].obstacle)
        bids.count--;
    return bids;
}

static int by_time(const void *a, const void *b)
{
    const double x = cli_time_of(a), y = cli_time_of(b);
    return (x > y) - (x < y);
}

void cli_hold_tournament(cli_runner *runners, size_t count, double seconds)
{
    int stages = 0;

    while ((size_t)1 << stages < count)
        stages++;
    for (; count > 1; count = (count + 1) / 2) {
        cli_time_in_turn(runners, count, 1, seconds / stages);
        qsort(runners, count, sizeof *runners, by_time);
    }
}
