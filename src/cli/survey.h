/* survey.h - copies of the flight recorders of this user's processes, found through /proc. */
#ifndef TUTTI_CLI_SURVEY_H
#define TUTTI_CLI_SURVEY_H

#include "base/array.h"
#include "engine/recorder.h"

/* Its texts are ended, and free of control characters. */
typedef struct cli_rank {
    tutti_record record;
    int pid; /* as /proc has it here */
    bool is_stopped;
    char program[64];
} cli_rank;

/* By communicator, and then by rank. */
typedef TUTTI_ARRAY(cli_rank) cli_survey;

cli_survey cli_survey_take(void);

#endif
