/* schedule.h - what a plugin writes down for one rank, with one block to a verb.
 *
 * Failures here and in lowering are quiet: the caller may well go on with another algorithm.
 */
#ifndef TUTTI_PLAN_SCHEDULE_H
#define TUTTI_PLAN_SCHEDULE_H

#include "base/array.h"
#include "base/error.h"
#include "plan/operator.h"

enum {
    TUTTI_NAME_LENGTH = 24,                         /* of a family or a variant, at most */
    TUTTI_TITLE_BYTES = 6 * TUTTI_NAME_LENGTH + 16, /* for the name of any algorithm */
    TUTTI_MOST_LAYERS = 1 << 12,
    TUTTI_MOST_OPERANDS = 1 << 22 /* in the schedule of one rank, and so steps too */
};

/* One way to run one operator. */
typedef struct tutti_algorithm {
    const char *family, *variant; /* the variant may be "" */
    tutti_operator op;
    tutti_expand *expand, *then; /* as in tutti_entry */
    bool strict, hierarchical;
    const struct tutti_composition *composition; /* in place of the functions */
} tutti_algorithm;

/* A share of a block, in units of 1/TUTTI_WHOLE. Cuts are rounded up, so that a count which
 * divides evenly is cut evenly. */
#define TUTTI_WHOLE (UINT32_C(1) << 31)

typedef struct tutti_span {
    uint32_t from, to;
} tutti_span;

typedef struct tutti_ref {
    tutti_space space;
    int layer;
    int index; /* a block of that buffer, or a peer */
} tutti_ref;

/* sink = fold(sources), on one span of each. */
typedef struct tutti_verb {
    int step;
    int block; /* whose size the data has: see tutti_task */
    tutti_span span;
    tutti_ref sink;
    uint32_t first_source, source_count;
} tutti_verb;

typedef struct tutti_script {
    const tutti_traits *traits;
    tutti_shape shape;
    TUTTI_ARRAY(tutti_verb) verbs;
    TUTTI_ARRAY(tutti_ref) sources;
    int steps, layers;
} tutti_script;

/* Runs the plugin. Of the shape's tables only host_of and pod_of are read, and NULL means one.
 * HCCL_E_NOT_SUPPORT if it declines the shape, with its reason as the message; HCCL_E_INTERNAL if
 * it breaks a rule, with step and block. A failure leaves nothing to free. */
tutti_status tutti_script_write(const tutti_algorithm *algorithm, const tutti_shape *shape,
                                tutti_script *script);

/* Far quicker, as it fails only if the plugin declines the shape or writes too much. */
tutti_status tutti_script_try(const tutti_algorithm *algorithm, const tutti_shape *shape);

void tutti_script_free(tutti_script *script);

#endif
