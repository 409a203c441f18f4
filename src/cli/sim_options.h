/* sim_options.h - the command line of tutti sim. */
#ifndef TUTTI_CLI_SIM_OPTIONS_H
#define TUTTI_CLI_SIM_OPTIONS_H

#include "cli/sizes.h"
#include "cli/study.h"
#include "cli/types.h"

typedef struct sim_options {
    tutti_operator op;
    cli_study study; /* not yet open */
    cli_sizes sizes;
    const cli_type *type;
    const char *root;  /* whose bounds depend on the cluster */
    const char *trace; /* or NULL */
    bool in_place, can_lend, json;
} sim_options;

/* Ends the program after --help or a bad argument. */
sim_options sim_parse_options(int argc, char **argv);

#endif
