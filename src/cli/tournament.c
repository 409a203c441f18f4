#include "cli/tournament.h"

#include "cli/args.h"
#include "cli/study.h"

#include <stdlib.h>

tutti_comm *cli_comm_of(const cli_member *member)
{
    tutti_comm *comm;

    cli_require(tutti_comm_lock(member->comm, &comm), "look at the communicator");
    tutti_comm_unlock(comm);
    return comm;
}

const cli_operator *cli_operator_of(tutti_operator op)
{
    return &cli_operators[CLI_PARSE_NAME("the operator", tutti_operators[op].name, cli_operators)];
}

static tutti_operator collective_of(const cli_workload *work)
{
    return cli_parse_operator(work->shape.op->name);
}

tutti_sim_call cli_sim_call_of(const cli_workload *work)
{
    const tutti_job *job = &cli_comm_of(work->call.member)->memos[collective_of(work)].job;

    return (tutti_sim_call){
        .executor = job->executor,
        .type = job->type,
        .count = job->count,
        .root = work->shape.root,
        .in_place = work->shape.in_place,
        .can_lend = work->shape.memory == CLI_MEMORY_ACL,
    };
}

tutti_bids cli_entrants_for(const cli_workload *work)
{
    tutti_bids bids = {0};

    cli_require(tutti_call_rank(cli_comm_of(work->call.member), collective_of(work), &bids),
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
