#include "cli/failure.h"

#include "base/log.h"

#include <err.h>
#include <stdlib.h>
#include <tutti/tutti.h>

void cli_fail(int exit_status, const char *context)
{
    const char *reason = tutti_last_error();

    if (tutti_log_has_shown(reason))
        exit(exit_status);
    if (context)
        errx(exit_status, "%s: %s", context, reason);
    errx(exit_status, "%s", reason);
}
