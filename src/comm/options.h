/* options.h - what a communicator is to be like: its config, or else the environment. */
#ifndef TUTTI_COMM_OPTIONS_H
#define TUTTI_COMM_OPTIONS_H

#include "base/settings.h"

#include <tutti/transport.h>

typedef struct tutti_patience {
    tutti_time warning; /* a wait this long is logged */
    tutti_time silence; /* a host that does not answer is given up within this */
    tutti_time meeting; /* for the others to shrink too */
} tutti_patience;

typedef struct tutti_options {
    char name[COMM_NAME_MAX_LENGTH]; /* empty if it is to be generated */
    char algorithm[HCCL_COMM_ALGO_MAX_LENGTH];
    const char *algorithm_origin; /* for messages */
    int buffer_mib, determinism;
    tutti_mode mode;
    bool is_aiv_only;
    tutti_time exec_timeout;
    tutti_patience patience;
    tutti_rdma_options rdma;
} tutti_options;

/* The config may be NULL, or of an older or a newer version. */
tutti_status tutti_options_read(const HcclCommConfig *given, const tutti_settings *settings,
                                tutti_options *options);

/* Makes an up-to-date copy of a config, or of NULL, that has `name` unless it has one already. */
tutti_status tutti_config_name(const HcclCommConfig *given, const char *name,
                               HcclCommConfig *config);

/* The determinism of communicators for which neither config nor environment sets one. */
void tutti_options_set_determinism(int determinism);
int tutti_options_determinism(const tutti_settings *settings);

#endif
