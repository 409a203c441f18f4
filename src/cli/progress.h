/* progress.h - a bar on stderr. Where that is no terminal, it is a line for each tenth. */
#ifndef TUTTI_CLI_PROGRESS_H
#define TUTTI_CLI_PROGRESS_H

/* Starts zeroed. */
typedef struct cli_progress {
    double start;
    int tenths; /* that have had their line */
} cli_progress;

/* `done` is from 0 to 1, and 1 ends the bar. */
void cli_progress_show(cli_progress *progress, double done, const char *activity);

#endif
