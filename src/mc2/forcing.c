#include "mc2/forcing.h"

#include <string.h>

enum { USUAL_BLOCK_BYTES = 1 << 20 };

tutti_status tutti_mc2_follow_entry(tutti_comm *twin, const tutti_mc2_entry *entry)
{
    if (strcmp(twin->selector.forced.text, entry->algorithm) == 0)
        return TUTTI_OK;
    return tutti_comm_force(twin, entry->algorithm, "algConfig");
}

/* The reason is the thread's latest message. */
static void drop(tutti_mc2_entry *entry)
{
    tutti_log(TUTTI_LOG_WARN, "the algConfig \"%s\" cannot run %s, so the choice is automatic: %s",
              entry->algorithm, tutti_operators[entry->op].name, tutti_error_message());
    *entry->algorithm = '\0';
}

/* Quietly. */
static tutti_status check_name(const tutti_registry *registry, const tutti_mc2_entry *entry)
{
    tutti_meaning meaning;
    const tutti_status status = tutti_registry_find(registry, entry->algorithm, &meaning);

    if (status != TUTTI_OK)
        return status;
    if (meaning.executor ? meaning.executor->algorithm->op != entry->op
                         : !tutti_plugin_find(meaning.plugin, (int)entry->op, NULL))
        return tutti_fail_quietly(HCCL_E_PARA, "it does not serve that operator");
    return TUTTI_OK;
}

tutti_status tutti_mc2_vet_names(const tutti_registry *registry, tutti_mc2_menu *menu)
{
    for (tutti_mc2_entry *entry = menu->entries; entry < menu->entries + menu->count; entry++) {
        const tutti_status status = *entry->algorithm ? check_name(registry, entry) : TUTTI_OK;

        if (status == HCCL_E_PARA && !menu->insists)
            drop(entry);
        else if (status != TUTTI_OK)
            return tutti_fail(status, "the algConfig \"%s\" cannot run %s: %s", entry->config,
                              tutti_operators[entry->op].name, tutti_error_message());
    }
    return TUTTI_OK;
}

static tutti_status vet_choice(tutti_comm *twin, tutti_mc2_entry *entry)
{
    const tutti_question question = {.op = entry->op, .block_bytes = USUAL_BLOCK_BYTES};
    tutti_choice choice;

    tutti_status status = tutti_mc2_follow_entry(twin, entry);
    if (status == TUTTI_OK)
        status = tutti_select(&twin->selector, question, &choice);
    if (status != TUTTI_OK)
        return status == HCCL_E_NOT_SUPPORT ? HCCL_E_PTR : status; /* as upstream has it */

    if (*tutti_selector_fallback(&twin->selector, question)) {
        *entry->algorithm = '\0'; /* the selector has warned that the ranks do not suit it */
    } else if (choice.executor->engine != twin->selector.mode) {
        tutti_report_quietly("it is for %s, but the context is for %s",
                             tutti_mode_names[choice.executor->engine],
                             tutti_mode_names[twin->selector.mode]);
        drop(entry);
    }
    return TUTTI_OK;
}

tutti_status tutti_mc2_vet_choices(tutti_comm *twin, tutti_mc2_menu *menu)
{
    tutti_status status = TUTTI_OK;

    for (size_t i = 0; status == TUTTI_OK && i < menu->count; i++)
        status = vet_choice(twin, &menu->entries[i]);
    return status;
}
