#include "cli/sizes.h"

#include "cli/args.h"

#include <err.h>
#include <sys/param.h>

#define DEFAULT_MIN_BYTES ((size_t)8)
#define DEFAULT_MAX_BYTES ((size_t)32 << 20)

bool cli_sizes_take(cli_sizes *sizes, int option, const char *value)
{
    switch (option) {
    case 'b':
        sizes->min_bytes = cli_parse_size("-b", value);
        return true;
    case 'e':
        sizes->max_bytes = cli_parse_size("-e", value);
        return true;
    case 'f':
        sizes->step_factor = cli_parse_int("-f", value, 2, 1 << 20);
        return true;
    case 'i':
        sizes->step_bytes = cli_parse_size("-i", value);
        return true;
    default:
        return false;
    }
}

/* An end of the range that was not given yields to the one that was. */
void cli_sizes_settle(cli_sizes *sizes)
{
    if (!sizes->step_factor)
        sizes->step_factor = 2;
    if (!sizes->max_bytes)
        sizes->max_bytes = MAX(sizes->min_bytes, DEFAULT_MAX_BYTES);
    if (!sizes->min_bytes)
        sizes->min_bytes = MIN(sizes->max_bytes, DEFAULT_MIN_BYTES);
    if (sizes->min_bytes > sizes->max_bytes)
        errx(CLI_EXIT_USAGE, "-b is %s, but must not exceed -e, which is %s",
             cli_format_size(sizes->min_bytes).text, cli_format_size(sizes->max_bytes).text);
}
