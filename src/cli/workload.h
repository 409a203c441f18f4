/* workload.h - one call that can be made again and again, with fresh input and a known result.
 *
 * Inputs are small whole numbers, hashed from rank, position and round. Their reductions are the
 * same in any order, so each rank works out its own result and compares bit for bit.
 */
#ifndef TUTTI_CLI_WORKLOAD_H
#define TUTTI_CLI_WORKLOAD_H

#include "cli/operators.h"
#include "cli/types.h"

typedef enum cli_memory { CLI_MEMORY_MALLOC, CLI_MEMORY_ACL } cli_memory;
extern const char *const cli_memory_names[];

typedef struct cli_shape {
    const cli_operator *op;
    const cli_type *type;
    HcclReduceOp reduction;
    size_t bytes; /* of the larger buffer; rounded down to whole blocks of at least one element */
    cli_memory memory;
    bool in_place; /* where the operator leaves the choice */
    int root;
} cli_shape;

typedef struct cli_workload {
    cli_shape shape; /* with its bytes rounded */
    cli_call call;
    char *allocations[2]; /* in place, only the first */
    size_t allocated_bytes;
    int number_bits;
    uint32_t round;
} cli_workload;

/* Allocates and touches the buffers. The workload borrows the member. */
cli_workload cli_workload_open(const cli_member *member, cli_shape shape);
void cli_workload_close(const cli_workload *work);

/* Writes the next round's input. All ranks must keep in step. */
void cli_workload_fill(cli_workload *work);

/* Makes the call and waits for its stream. */
void cli_workload_run(const cli_workload *work);

/* Counts the output elements that are not the result of this round's input. */
size_t cli_workload_count_wrong(const cli_workload *work);

#endif
