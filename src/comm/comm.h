/* comm.h - a communicator, as a user's handle reaches it. Any thread may call these functions. */
#ifndef TUTTI_COMM_COMM_H
#define TUTTI_COMM_COMM_H

#include "base/pool.h"
#include "comm/call.h"
#include "comm/options.h"
#include "comm/roster.h"
#include "comm/watch.h"
#include "select/tuning.h"

/* How many sub-communicators have been made with one id and list of ranks. */
typedef struct tutti_offspring {
    uint64_t key, count;
} tutti_offspring;

/* A rank of a communicator that was not split from another. */
typedef struct tutti_ancestor {
    uint64_t id;
    int rank;
} tutti_ancestor;

typedef struct tutti_comm {
    tutti_pooled pooled;
    tutti_lock lock; /* for all below */

    int rank, size, device;
    uint64_t id;
    tutti_ancestor ancestor; /* itself, unless it was split off */
    atomic_bool is_strict;
    bool is_scrutinized; /* its calls are checked pedantically or logged, repeated ones too */
    bool is_aiv_only;    /* as its config says */
    tutti_engine *engine;
    tutti_watch *watch; /* NULL while it is suspended */
    tutti_patience patience;
    tutti_roster roster;
    struct tutti_graph *graph; /* NULL until it is asked for */
    tutti_selector selector;
    tutti_tuning *tuning; /* or NULL */
    tutti_memo memos[TUTTI_OPERATORS];
    const char *last_algorithm;
    TUTTI_ARRAY(tutti_offspring) offspring;
    tutti_resources resources;

    /* If it has come of shrinking. The old watch still tells stragglers what was agreed. */
    tutti_watch *former_watch;
    int shrinks;
    TUTTI_ARRAY(uint32_t) departed;

    char name[COMM_NAME_MAX_LENGTH];
} tutti_comm;

/* What a communicator's ranks have agreed on. The inner specs lack only what the options and the
 * roster give. */
typedef struct tutti_comm_spec {
    tutti_engine_spec engine;
    const tutti_options *options;
    tutti_registry registry;
    tutti_roster roster;
    tutti_tuning_spec tuning;
    const tutti_comm *parent;  /* or NULL */
    const uint32_t *survivors; /* their ranks in the parent, if that is being shrunk */
    int device, cpus;
} tutti_comm_spec;

/* Copies the spec's registry, and its roster's entries for `members`, or all if that is NULL. */
tutti_status tutti_comm_create(const tutti_comm_spec *spec, const uint32_t *members,
                               HcclComm *handle);

/* Finds and locks the communicator of a handle. */
tutti_status tutti_comm_lock(HcclComm handle, tutti_comm **comm);

/* The same with no message: NULL if the handle is not live. */
tutti_comm *tutti_comm_try_lock(HcclComm handle);

tutti_status tutti_comm_fail_suspended(const tutti_comm *comm); /* quietly */

static inline void tutti_comm_unlock(tutti_comm *comm)
{
    tutti_log_speak_as(NULL);
    tutti_unlock(&comm->lock);
}

/* TUTTI_OK, or why the locked communicator takes no calls. */
static inline tutti_status tutti_comm_status(const tutti_comm *comm)
{
    return comm->watch ? tutti_engine_status(comm->engine) : tutti_comm_fail_suspended(comm);
}

tutti_status tutti_comm_destroy(HcclComm handle);

/* Both are for a locked communicator. Resuming gives it a new engine, whatever befell the old. */
void tutti_comm_suspend(tutti_comm *comm);
tutti_status tutti_comm_resume(tutti_comm *comm);

/* The handle of this process's communicator of that name, or NULL. That of the thread's device goes
 * first. */
HcclComm tutti_comm_named(const char *name, int device);

/* Whether this rank has a communicator of that name on the device. */
bool tutti_comm_exists(const char *name, int device, uint32_t rank);

/* Forces algorithms. `origin` says, in a failure's message, where the names came from. */
tutti_status tutti_force(tutti_selector *selector, const char *names, const char *origin);

/* The same for a locked communicator, from its next call on. */
tutti_status tutti_comm_force(tutti_comm *comm, const char *names, const char *origin);

void tutti_comms_set_strict(bool strict);

#endif
