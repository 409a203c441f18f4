#include "comm/card.h"

#include <stdio.h>
#include <string.h>

void tutti_card_fill(tutti_card *card, const tutti_options *options, const tutti_registry *registry,
                     const tutti_algconfig *forced)
{
    card->buffer_mib = options->buffer_mib;
    card->mode = (int32_t)options->mode;
    card->is_strict = options->determinism == TUTTI_DETERMINISM_STRICT;
    card->family_count = (uint32_t)registry->plugins.count;
    for (int op = 0; op < TUTTI_OPERATORS; op++)
        card->forced[op] = tutti_algconfig_hash(forced, op);
    snprintf(card->forced_text, sizeof card->forced_text, "%s", forced->text);
    if (strlen(forced->text) >= sizeof card->forced_text)
        memcpy(card->forced_text + sizeof card->forced_text - sizeof "...", "...", sizeof "...");
    if (sched_getaffinity(0, sizeof card->cpus, &card->cpus) != 0) /* more CPUs than a set holds */
        memset(&card->cpus, 0xff, sizeof card->cpus);
    for (size_t i = 0; i < registry->plugins.count; i++)
        card->families[i] = registry->plugins.at[i]->fingerprint;
}

bool tutti_card_is_sound(const tutti_card *card)
{
    return card->buffer_mib > 0 && card->family_count <= TUTTI_MOST_FAMILIES;
}

void tutti_card_settle_ip(tutti_card *card, const tutti_ip *proven)
{
    const int family = tutti_ip_is_ipv4(proven) ? TUTTI_SOCKET_IPV4 : TUTTI_SOCKET_IPV6;

    if (card->ip_is_guess && (card->ip_family == TUTTI_SOCKET_ANY || card->ip_family == family))
        memcpy(card->ip.bytes, proven->bytes, sizeof card->ip.bytes);
    card->ip_is_guess = false;
}

static bool has_family(const tutti_card *card, uint64_t fingerprint)
{
    for (uint32_t i = 0; i < card->family_count; i++)
        if (card->families[i] == fingerprint)
            return true;
    return false;
}

static tutti_status keep_common_families(const tutti_card *card, int rank, tutti_registry *registry)
{
    char reason[160];
    tutti_status status = TUTTI_OK;

    snprintf(reason, sizeof reason,
             "rank %d lacks it, or has another version; give every rank the same plugins and "
             "TUTTI_PLUGIN_PATH",
             rank);
    for (size_t i = registry->plugins.count; status == TUTTI_OK && i-- > 0;)
        if (!has_family(card, registry->plugins.at[i]->fingerprint))
            status = tutti_registry_refuse(registry, i, reason);
    return status;
}

static const char *find_difference(const tutti_card *a, const tutti_card *b)
{
    if (a->mode != b->mode)
        return "HCCL_OP_EXPANSION_MODE or hcclOpExpansionMode";
    if (a->is_strict != b->is_strict)
        return "HCCL_DETERMINISTIC or hcclDeterministic";
    return a->wants_detours != b->wants_detours ? "HCCL_DETOUR" : NULL;
}

static tutti_status compare_settings(const tutti_card *cards, int rank)
{
    const char *setting = find_difference(&cards[0], &cards[rank]);
    const int most = sizeof cards->forced_text; /* off the wire, it may have no end */

    if (setting)
        return tutti_fail(HCCL_E_PARA, "ranks 0 and %d differ in %s; give every rank the same",
                          rank, setting);
    /* Long settings may start alike, and then only the operator tells where to look. */
    for (int op = 0; op < TUTTI_OPERATORS; op++)
        if (cards[0].forced[op] != cards[rank].forced[op])
            return tutti_fail(HCCL_E_PARA,
                              "ranks 0 and %d differ in HCCL_ALGO or hcclAlgo, with \"%.*s\" and "
                              "\"%.*s\" for %s; give every rank the same",
                              rank, most, cards[0].forced_text, most, cards[rank].forced_text,
                              tutti_operators[op].name);
    return TUTTI_OK;
}

/* 0 unless `first` is the first rank of its machine. */
static int64_t cpus_in_proportion(const tutti_card *cards, int size, int first)
{
    cpu_set_t cpus;
    int ranks = 0;

    CPU_ZERO(&cpus);
    for (int rank = 0; rank < size; rank++) {
        if (cards[rank].where.kernel != cards[first].where.kernel)
            continue;
        if (rank < first)
            return 0;
        CPU_OR(&cpus, &cpus, &cards[rank].cpus);
        ranks++;
    }
    return TUTTI_MAX((int64_t)CPU_COUNT(&cpus) * size / TUTTI_MAX(ranks, 1), 1);
}

static int count_cpus(const tutti_card *cards, int size)
{
    int64_t least = INT32_MAX;

    for (int rank = 0; rank < size; rank++) {
        const int64_t cpus = cpus_in_proportion(cards, size, rank);
        least = cpus ? TUTTI_MIN(least, cpus) : least;
    }
    return (int)least;
}

/* As many as the best connected rank has addresses for, and at least one. */
static int count_detours(const tutti_card *cards, int size)
{
    int most = 1;

    for (int rank = 0; rank < size; rank++)
        while (most < TUTTI_MOST_DETOURS && tutti_ip_is_set(&cards[rank].detours[most]))
            most++;
    return most;
}

tutti_status tutti_cards_agree(const tutti_card *cards, int size, tutti_registry *registry,
                               tutti_agreement *agreement)
{
    agreement->cpus = count_cpus(cards, size);
    agreement->buffer_mib = cards[0].buffer_mib;
    agreement->detours = cards[0].wants_detours ? count_detours(cards, size) : 0;
    for (int rank = 0; rank < size; rank++) {
        tutti_status status = compare_settings(cards, rank);
        if (status == TUTTI_OK)
            status = keep_common_families(&cards[rank], rank, registry);
        if (status != TUTTI_OK)
            return status;
        agreement->buffer_mib = TUTTI_MIN(agreement->buffer_mib, cards[rank].buffer_mib);
    }
    return TUTTI_OK;
}
