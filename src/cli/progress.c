#include "cli/progress.h"

#include "cli/member.h"

#include <stdio.h>
#include <unistd.h>

void cli_progress_show(cli_progress *progress, double done, const char *activity)
{
    static const char full[] = "##############################";
    const int width = sizeof full - 1;
    const bool is_terminal = isatty(STDERR_FILENO);

    if (!progress->start)
        progress->start = cli_now();
    if (!is_terminal && (int)(done * 10) < progress->tenths)
        return;
    progress->tenths = (int)(done * 10) + 1;
    fprintf(stderr, "%s[%-*.*s] %3d%% %4.0f s  %s%s", is_terminal ? "\r\033[K" : "", width,
            (int)(done * width), full, (int)(done * 100), cli_now() - progress->start, activity,
            is_terminal && done < 1 ? "" : "\n");
    fflush(stderr);
}
