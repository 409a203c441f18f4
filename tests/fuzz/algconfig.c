/* Any text is either a setting under which every operator has a choice, or is refused with a
 * column, in printable words. */
#include "base/hash.h"
#include "select/selector.h"
#include "target.h"

#include <limits.h>

/* Two pods of two hosts of two ranks. */
static void open_selector(tutti_selector *selector)
{
    enum { RANKS = 8 };
    const char *top = getenv("top_builddir");
    char folder[PATH_MAX];
    tutti_place places[RANKS];

    tutti_log_set_level(TUTTI_LOG_ERROR);
    snprintf(folder, sizeof folder, "%s/lib/tutti/.libs", top ? top : ".");
    require(tutti_registry_open(&selector->registry, folder) == TUTTI_OK &&
                selector->registry.plugins.count > 0,
            "the families are built");

    for (int rank = 0; rank < RANKS; rank++)
        places[rank] = (tutti_place){{rank / 2, rank / 4}};
    selector->machine = (tutti_machine){
        .ranks = RANKS, .cpus = RANKS, .packet_bytes = 1 << 16, .window_bytes = 1 << 19};
    require(tutti_topology_make(places, RANKS, &selector->machine.topology) == TUTTI_OK,
            "there is memory");
    tutti_machine_assume(&selector->machine, true);
}

static void check_refusal(const char *text, const char *message)
{
    const size_t length = strlen(text);

    for (const char *c = message; *c; c++)
        require(*c >= ' ' && *c <= '~', "a message is printable");
    if (length >= HCCL_COMM_ALGO_MAX_LENGTH)
        return;
    require(strncmp(message, "column ", strlen("column ")) == 0, "a refusal gives a column");
    const size_t column = strtoul(message + strlen("column "), NULL, 10);
    require(column >= 1 && column <= length + 1, "which is in the text, or just after it");
}

static void check_choice(tutti_selector *selector, tutti_operator op)
{
    tutti_choice choice = {0};
    tutti_meaning meaning;

    require(tutti_select(selector, (tutti_question){op, .block_bytes = 4096}, &choice) ==
                    TUTTI_OK &&
                choice.executor->algorithm->op == op,
            "the operator has an executor");
    require(tutti_registry_find(&selector->registry, choice.executor->name, &meaning) == TUTTI_OK &&
                meaning.executor == choice.executor,
            "which its name finds");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    static tutti_selector selector;
    char *text = strndup((const char *)data, bytes);

    require(text != NULL, "there is memory");
    if (!selector.machine.ranks)
        open_selector(&selector);
    const tutti_status status = tutti_selector_force(&selector, text);
    require(status == TUTTI_OK || status == HCCL_E_PARA, "bad text is a bad parameter");

    if (status == TUTTI_OK)
        check_choice(&selector, tutti_hash_text(TUTTI_HASH_START, text) % TUTTI_OPERATORS);
    else
        check_refusal(text, tutti_error_message());
    free(text);
    return 0;
}
