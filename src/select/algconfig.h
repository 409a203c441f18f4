/* algconfig.h - what HCCL_ALGO and its kin ask for. docs/algconfig.md has the syntax.
 *
 * Parsing looks at the families, but not at the ranks: so they can compare the result.
 */
#ifndef TUTTI_SELECT_ALGCONFIG_H
#define TUTTI_SELECT_ALGCONFIG_H

#include "select/pattern.h"

typedef uint32_t tutti_operator_set; /* a bit for each */

typedef struct tutti_rule {
    tutti_pattern pattern;
    bool excludes;
    bool names_operator;
    int from, to; /* in the text */

    tutti_operator_set meant;   /* as it is written */
    tutti_operator_set applies; /* those of them for which no later rule decides */
    tutti_operator_set unmet;   /* those for which it would apply, but nothing matches it */
} tutti_rule;

/* For an operator, one rule applies, or any number that exclude. A zeroed one is automatic. */
typedef struct tutti_algconfig {
    char *text;
    TUTTI_ARRAY(tutti_rule) rules;
} tutti_algconfig;

/* Bad text is a quiet HCCL_E_PARA that gives the column. A failure leaves nothing to free. */
tutti_status tutti_algconfig_parse(const tutti_registry *registry, const char *text,
                                   tutti_algconfig *config);
void tutti_algconfig_free(tutti_algconfig *config);

/* Of what it means for one operator, however that is spelt. */
uint64_t tutti_algconfig_hash(const tutti_algconfig *config, tutti_operator op);

static inline bool tutti_set_has(tutti_operator_set set, tutti_operator op)
{
    return set >> op & 1;
}

#endif
