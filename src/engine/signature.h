/* signature.h - what all ranks must agree on in a call. Every packet carries it, as its tag. */
#ifndef TUTTI_ENGINE_SIGNATURE_H
#define TUTTI_ENGINE_SIGNATURE_H

#include "base/error.h"
#include "plan/operator.h"

#include <tutti/transport.h>

/* Counts and roots are cut to the bits that hold these. */
#define TUTTI_MOST_ELEMENTS UINT64_C(0x7FFFFFFFF)
enum { TUTTI_MOST_RANKS = 1 << 16 };

enum { TUTTI_TRANSFER = TUTTI_OPERATORS }; /* in place of an operator: a Send and its Recv */

typedef struct tutti_signature {
    uint64_t count; /* bytes in a pairwise operator; a hash of all counts in other uneven ones */
    uint32_t sequence, executor, root;
    uint8_t op, type, reduction;
} tutti_signature;

#define TUTTI_COUNT_BITS ((UINT64_C(1) << 40) - 1)

/* Bit 0 is the channel's. */
static inline tutti_tag tutti_tag_of(const tutti_signature *s)
{
    return (tutti_tag){{(s->count & TUTTI_COUNT_BITS) << 24 | (uint64_t)s->root << 8 |
                            (uint64_t)s->type << 3 | (uint64_t)s->reduction << 1,
                        (uint64_t)s->sequence << 32 | (uint64_t)s->executor << 8 | s->op}};
}

tutti_signature tutti_signature_of(const tutti_tag *tag);

/* "AllReduce", "Send or Recv". */
const char *tutti_signature_operator(const tutti_signature *s);

typedef struct tutti_call_words {
    char text[128];
} tutti_call_words;

/* "Reduce of 100 fp32, sum, root 2". A transfer must be as the flight recorder has it. */
tutti_call_words tutti_signature_in_words(const tutti_signature *s);

typedef const char *tutti_executor_namer(uint32_t id); /* NULL if it knows none */

/* Whether two ranks' records of one call differ. An empty call has a count of 0. */
bool tutti_signatures_clash(const tutti_signature *a, const tutti_signature *b);

/* Reports, quietly, the first field in which two ranks' signatures differ. */
void tutti_report_mismatch(const char *comm, int rank, const tutti_signature *own, int peer,
                           const tutti_signature *peers, tutti_executor_namer *namer);

#endif
