/* family.h - a loaded algorithm plugin: what it lists, and what follows from that.
 *
 * A family is loaded once, never changes, and lasts as long as the process. Any thread may call
 * these functions.
 */
#ifndef TUTTI_SELECT_FAMILY_H
#define TUTTI_SELECT_FAMILY_H

#include "engine/executor.h"

typedef struct tutti_plugin {
    const char *name;
    char *file;
    bool is_guest;        /* not installed, and so maybe still being written */
    uint64_t fingerprint; /* of names and sample schedules: two builds of one source agree */
    TUTTI_ARRAY(tutti_algorithm) algorithms;
    TUTTI_ARRAY(tutti_executor) executors; /* of HOST and AIV; one algorithm's are neighbours */
    struct tutti_plugin *next;
} tutti_plugin;

/* A failure is quiet, and its message completes "FILE is not used: ...". */
tutti_status tutti_plugin_load(const char *file, const tutti_plugin **plugin);

/* The same for a descriptor that is already in memory. Each call makes a new plugin. */
tutti_status tutti_plugin_adopt(const tutti_family *family, const char *file,
                                const tutti_plugin **plugin);

/* Gives executors to a plugin whose algorithms were made elsewhere, and keeps it for good. False if
 * memory ran out. */
bool tutti_plugin_publish(tutti_plugin *plugin);

/* With a NULL variant, the first for that operator. NULL if there is none. */
const tutti_algorithm *tutti_plugin_find(const tutti_plugin *plugin, int op, const char *variant);

tutti_executor tutti_executor_of(const tutti_algorithm *algorithm, tutti_mode engine, bool direct);

/* The name of a loaded family's executor, on whatever engine, or NULL. */
const char *tutti_executor_name(uint32_t id);

#endif
