#include "engine/signature.h"

#include "kernel/kernel.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct difference {
    const char *field, *cure;
    char values[2][96];
} difference;

tutti_signature tutti_signature_of(const tutti_tag *tag)
{
    return (tutti_signature){
        .count = tag->words[0] >> 24,
        .root = tag->words[0] >> 8 & 0xffff,
        .type = tag->words[0] >> 3 & 0x1f,
        .reduction = tag->words[0] >> 1 & 3,
        .sequence = (uint32_t)(tag->words[1] >> 32),
        .executor = tag->words[1] >> 8 & 0xffffff,
        .op = tag->words[1] & 0xff,
    };
}

const char *tutti_signature_operator(const tutti_signature *s)
{
    return s->op < TUTTI_OPERATORS ? tutti_operators[s->op].name : "Send or Recv";
}

static difference in_words(const char *field, const char *own, const char *peers)
{
    difference d = {field, "give every rank the same arguments", {"", ""}};

    snprintf(d.values[0], sizeof d.values[0], "%s", own ? own : "another");
    snprintf(d.values[1], sizeof d.values[1], "%s", peers ? peers : "another");
    return d;
}

static difference in_numbers(const char *field, uint64_t own, uint64_t peers)
{
    difference d = in_words(field, "", "");

    snprintf(d.values[0], sizeof d.values[0], "%" PRIu64, own);
    snprintf(d.values[1], sizeof d.values[1], "%" PRIu64, peers);
    return d;
}

static difference with_cure(difference d, const char *cure)
{
    d.cure = cure;
    return d;
}

static const char *type_name(const tutti_signature *s)
{
    const tutti_type *type = tutti_type_of((HcclDataType)s->type);
    return type ? type->name : NULL;
}

tutti_call_words tutti_signature_in_words(const tutti_signature *s)
{
    const tutti_traits *traits = s->op < TUTTI_OPERATORS ? &tutti_operators[s->op] : NULL;
    const char *type = type_name(s) ? type_name(s) : "?";
    char amount[48] = "", root[24] = "";
    tutti_call_words words;

    if (!s->count)
        snprintf(amount, sizeof amount, " of nothing");
    else if (!traits || (!traits->uneven && s->op != TUTTI_BARRIER))
        snprintf(amount, sizeof amount, " of %" PRIu64 " %s", s->count, type);

    if (!traits) {
        snprintf(words.text, sizeof words.text, "%s%s %s rank %" PRIu32,
                 s->reduction ? "Send" : "Recv", amount, s->reduction ? "to" : "from", s->root);
        return words;
    }
    const bool reduces = traits->reduces && s->count && s->op != TUTTI_BARRIER;
    if (tutti_is_rooted(traits) && s->count)
        snprintf(root, sizeof root, ", root %" PRIu32, s->root);
    snprintf(words.text, sizeof words.text, "%s%s%s%s%s", traits->name, amount, reduces ? ", " : "",
             reduces ? tutti_reduction_name((HcclReduceOp)s->reduction) : "", root);
    return words;
}

static difference in_counts(const tutti_signature *a, const tutti_signature *b)
{
    if (a->op >= TUTTI_OPERATORS || !tutti_operators[a->op].uneven)
        return in_numbers("count", a->count, b->count);
    if (tutti_operators[a->op].pairwise)
        return with_cure(in_numbers("count, in bytes, of their block", a->count, b->count),
                         "each must receive as much as the other sends");
    return in_numbers("checksum of the counts", a->count, b->count);
}

static difference find_difference(const tutti_signature *a, const tutti_signature *b,
                                  tutti_executor_namer *namer)
{
    static const char same_calls[] = "every rank must make the same calls in the same order";

    if (a->sequence != b->sequence)
        return with_cure(
            in_numbers("number of the call", a->sequence, b->sequence),
            "one of them has left out a call, or given it a count of 0 or another root");
    if (a->op != b->op)
        return with_cure(
            in_words("operator", tutti_signature_operator(a), tutti_signature_operator(b)),
            same_calls);
    if (a->type != b->type && a->count && b->count)
        return in_words("data type", type_name(a), type_name(b));
    if (a->count != b->count)
        return in_counts(a, b);
    if (a->reduction != b->reduction)
        return in_words("reduction", tutti_reduction_name((HcclReduceOp)a->reduction),
                        tutti_reduction_name((HcclReduceOp)b->reduction));
    if (a->root != b->root)
        return in_numbers("root", a->root, b->root);
    return with_cure(in_words("executor", namer(a->executor), namer(b->executor)),
                     "force the same algorithm and determinism on every rank");
}

bool tutti_signatures_clash(const tutti_signature *a, const tutti_signature *b)
{
    const bool is_pairwise = a->op < TUTTI_OPERATORS && tutti_operators[a->op].pairwise;

    if (a->sequence != b->sequence || (!a->count && !b->count))
        return false;
    return a->op != b->op || a->type != b->type || (a->count != b->count && !is_pairwise) ||
           a->reduction != b->reduction || a->root != b->root || a->executor != b->executor;
}

void tutti_report_mismatch(const char *comm, int rank, const tutti_signature *own, int peer,
                           const tutti_signature *peers, tutti_executor_namer *namer)
{
    const difference d = find_difference(own, peers, namer);

    tutti_report_quietly("ranks disagree in call %" PRIu32
                         " (%s) of communicator \"%s\": the %s is %s on "
                         "rank %d but %s on rank %d; %s",
                         own->sequence, tutti_signature_operator(own), comm, d.field, d.values[0],
                         rank, d.values[1], peer, d.cure);
}
