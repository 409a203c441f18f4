/* layout.h - the blocks of a call: how long each is, where it lies, and whose data it gets.
 *
 * In a V form the counts rise evenly, from about 1/n of their mean to nearly twice it. They do so
 * with the rank that owns the block, or, between pairs, with the distance from sender to receiver.
 */
#ifndef TUTTI_CLI_LAYOUT_H
#define TUTTI_CLI_LAYOUT_H

#include "cli/operators.h"

/* Describes the buffers of a call that has its member, count and root. It gives them no data. */
void cli_layout_open(cli_call *call, const cli_operator *op, size_t element_bytes);
void cli_layout_close(const cli_call *call);

/* An output block is the reduction of what lies at one offset in the inputs of a range of ranks. */
typedef struct cli_origin {
    int first_rank, ranks;
    size_t offset;
} cli_origin;

cli_origin cli_origin_of(const cli_call *call, const cli_operator *op, int output_block);

#endif
