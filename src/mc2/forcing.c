#include "mc2/forcing.h"

#include <string.h>

enum { USUAL_BLOCK_BYTES = 1 << 20 };

static tutti_question question_for(const tutti_mc2_entry *entry)
{
    return (tutti_question){.op = entry->op, .block_bytes = USUAL_BLOCK_BYTES};
}

tutti_status tutti_mc2_follow_entry(tutti_comm *twin, const tutti_mc2_entry *entry)
{
    if (strcmp(twin->selector.forced.text, entry->algorithm) == 0)
        return TUTTI_OK;
    return tutti_comm_force(twin, entry->algorithm, "algConfig");
}

static tutti_status choose(tutti_comm *twin, const tutti_mc2_entry *entry, tutti_choice *choice)
{
    const tutti_status status = tutti_mc2_follow_entry(twin, entry);
    return status == TUTTI_OK ? tutti_select(&twin->selector, question_for(entry), choice) : status;
}

/* A name that cannot be followed gives HCCL_E_PARA, quietly. */
static tutti_status check_name(tutti_comm *twin, const tutti_mc2_entry *entry)
{
    tutti_meaning meaning;
    tutti_choice choice;

    tutti_status status = tutti_registry_find(&twin->selector.registry, entry->algorithm, &meaning);
    if (status != TUTTI_OK)
        return status;
    if (meaning.executor ? meaning.executor->algorithm->op != entry->op
                         : !tutti_plugin_find(meaning.plugin, (int)entry->op, NULL))
        return tutti_fail_quietly(HCCL_E_PARA, "it does not serve that operator");

    status = choose(twin, entry, &choice);
    if (status == TUTTI_OK && choice.executor->engine != twin->selector.mode)
        return tutti_fail_quietly(HCCL_E_PARA, "it is for %s, but the context is for %s",
                                  tutti_mode_names[choice.executor->engine],
                                  tutti_mode_names[twin->selector.mode]);
    return status;
}

static tutti_status vet_name(tutti_comm *twin, tutti_mc2_entry *entry, bool insists)
{
    const char *op = tutti_operators[entry->op].name;
    const tutti_status status = check_name(twin, entry);

    /* The selector has warned, if the ranks do not suit the algorithm. */
    if (status == TUTTI_OK && *tutti_selector_fallback(&twin->selector, question_for(entry)))
        *entry->algorithm = '\0';
    if (status != HCCL_E_PARA)
        return status;
    if (insists)
        return tutti_fail(status, "the algConfig \"%s\" cannot run %s: %s", entry->config, op,
                          tutti_error_message());
    tutti_log(TUTTI_LOG_WARN, "the algConfig \"%s\" cannot run %s, so the choice is automatic: %s",
              entry->algorithm, op, tutti_error_message());
    *entry->algorithm = '\0';
    return TUTTI_OK;
}

tutti_status tutti_mc2_vet_algorithms(tutti_comm *twin, tutti_mc2_menu *menu)
{
    const tutti_saved_message saved = tutti_message_save();
    tutti_status status = TUTTI_OK;
    tutti_choice choice;

    for (size_t i = 0; status == TUTTI_OK && i < menu->count; i++) {
        tutti_mc2_entry *entry = &menu->entries[i];

        if (*entry->algorithm)
            status = vet_name(twin, entry, menu->insists);
        if (status == TUTTI_OK)
            status = choose(twin, entry, &choice);
    }
    if (status == TUTTI_OK)
        tutti_message_restore(&saved);
    return status == HCCL_E_NOT_SUPPORT ? HCCL_E_PTR : status; /* as upstream has it */
}
