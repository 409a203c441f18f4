/* sizes.h - the range of sizes that tutti bench and tutti sim go through: -b, -e, -f and -i. */
#ifndef TUTTI_CLI_SIZES_H
#define TUTTI_CLI_SIZES_H

#include <stdbool.h>
#include <stddef.h>

/* Starts as zeros. */
typedef struct cli_sizes {
    size_t min_bytes, max_bytes;
    size_t step_bytes; /* if 0, sizes grow by the factor */
    int step_factor;
} cli_sizes;

/* False if the option is none of the four. A bad value ends the program. */
bool cli_sizes_take(cli_sizes *sizes, int option, const char *value);

/* Fills in what was not given. An empty range ends the program. */
void cli_sizes_settle(cli_sizes *sizes);

static inline size_t cli_sizes_next(const cli_sizes *sizes, size_t bytes)
{
    return sizes->step_bytes ? bytes + sizes->step_bytes : bytes * sizes->step_factor;
}

#endif
