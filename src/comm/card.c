#include "comm/card.h"

#include "base/hash.h"

#include <stdio.h>

static uint64_t hash_of_forced(const tutti_meaning *forced)
{
    uint64_t hash = TUTTI_HASH_START;

    for (int op = 0; op < TUTTI_OPERATORS; op++) {
        const char *family = forced[op].plugin ? forced[op].plugin->name : "";
        hash = tutti_hash_text(hash, forced[op].executor ? forced[op].executor->name : family);
    }
    return hash;
}

void tutti_card_fill(tutti_card *card, const tutti_address *address, const tutti_options *options,
                     const tutti_registry *registry, const tutti_meaning *forced)
{
    *card = (tutti_card){
        .address = *address,
        .buffer_mib = options->buffer_mib,
        .mode = (int32_t)options->mode,
        .is_strict = options->determinism == TUTTI_DETERMINISM_STRICT,
        .family_count = (uint32_t)registry->plugins.count,
        .forced = hash_of_forced(forced),
    };
    if (sched_getaffinity(0, sizeof card->cpus, &card->cpus) != 0) /* more CPUs than a set holds */
        memset(&card->cpus, 0xff, sizeof card->cpus);
    for (size_t i = 0; i < registry->plugins.count; i++)
        card->families[i] = registry->plugins.at[i]->fingerprint;
}

static bool has_family(const tutti_card *card, uint64_t fingerprint)
{
    for (uint32_t i = 0; i < card->family_count && i < TUTTI_MOST_FAMILIES; i++)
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
    return a->forced != b->forced ? "HCCL_ALGO or hcclAlgo" : NULL;
}

tutti_status tutti_cards_agree(const tutti_card *cards, int size, tutti_registry *registry,
                               tutti_agreement *agreement)
{
    cpu_set_t cpus = cards[0].cpus;

    agreement->buffer_mib = cards[0].buffer_mib;
    for (int rank = 0; rank < size; rank++) {
        const char *setting = find_difference(&cards[0], &cards[rank]);
        if (setting)
            return tutti_fail(HCCL_E_PARA, "ranks 0 and %d differ in %s; give every rank the same",
                              rank, setting);
        const tutti_status status = keep_common_families(&cards[rank], rank, registry);
        if (status != TUTTI_OK)
            return status;
        CPU_OR(&cpus, &cpus, &cards[rank].cpus);
        agreement->buffer_mib = TUTTI_MIN(agreement->buffer_mib, cards[rank].buffer_mib);
    }
    agreement->cpus = TUTTI_MAX(CPU_COUNT(&cpus), 1);
    return TUTTI_OK;
}
