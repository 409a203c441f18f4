/* member.h - a benchmark's place in its job. Any failure ends the program with a message. */
#ifndef TUTTI_CLI_MEMBER_H
#define TUTTI_CLI_MEMBER_H

#include <tutti/tutti.h>

typedef struct cli_member {
    HcclComm comm;
    aclrtStream stream;
    int rank, ranks;
} cli_member;

_Noreturn void cli_give_up(const char *action);

/* Takes the status of an HCCL or ACL call, and what the call was meant to do. */
static inline void cli_require(int status, const char *action)
{
    if (status != 0)
        cli_give_up(action);
}

/* Takes over the communicator. */
cli_member cli_member_open(HcclComm comm);

/* Waits for the other ranks first. */
void cli_member_close(const cli_member *member);

void cli_barrier(const cli_member *member);

/* Returns the sum or the maximum of every rank's value. It uses no algorithm, so that a wrong one
 * cannot hide the count of its own mistakes. */
double cli_combine(const cli_member *member, double value, HcclReduceOp reduction);

/* Seconds on a clock that all processes of the host share. */
double cli_now(void);

#endif
