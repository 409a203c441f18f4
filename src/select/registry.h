/* registry.h - the families that one communicator, or one command, may use. */
#ifndef TUTTI_SELECT_REGISTRY_H
#define TUTTI_SELECT_REGISTRY_H

#include "base/settings.h"
#include "select/family.h"

enum { TUTTI_MOST_FAMILIES = 128 };

/* A plugin that is there but cannot be used. */
typedef struct tutti_refusal {
    char *name;   /* the family's, or else the file's without ".so" */
    char *reason; /* a sentence that names the file */
} tutti_refusal;

typedef struct tutti_registry {
    TUTTI_ARRAY(const tutti_plugin *) plugins; /* by name, so alike on every rank */
    TUTTI_ARRAY(tutti_refusal) refusals;
} tutti_registry;

/* What a user's word stands for: a whole family, or one executor of it. */
typedef struct tutti_meaning {
    const tutti_plugin *plugin;
    const tutti_executor *executor;
    const char *variant; /* to which a family is narrowed, or NULL */
} tutti_meaning;

/* Loads what lies in `search_path` and in the installed folder. Of two families with one name, the
 * first is used. A plugin that cannot be is skipped, with one warning in the life of the process.
 * Close the registry whether or not this, or copying, fails. */
tutti_status tutti_registry_open(tutti_registry *registry, const char *search_path);
tutti_status tutti_registry_copy(tutti_registry *copy, const tutti_registry *registry);
void tutti_registry_close(tutti_registry *registry);

/* Takes a plugin out. The reason completes "FILE is not used: ...". */
tutti_status tutti_registry_refuse(tutti_registry *registry, size_t index, const char *reason);

/* Looks a word up as names.h does, and makes the composite if it names one. */
tutti_status tutti_registry_find(const tutti_registry *registry, const char *word,
                                 tutti_meaning *meaning);

#endif
