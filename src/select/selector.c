#include "select/selector.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

void tutti_selector_close(tutti_selector *selector)
{
    for (int op = 0; op < TUTTI_OPERATORS; op++)
        free(selector->menus[op]);
    tutti_ledger_close(&selector->ledger);
    tutti_heats_close(&selector->heats);
    tutti_registry_close(&selector->registry);
    *selector = (tutti_selector){0};
}

/* ---- Forcing ---- */

static char *trim(char *word)
{
    while (isspace((unsigned char)*word))
        word++;
    for (char *end = word + strlen(word); end > word && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return word;
}

static tutti_status force_one(const tutti_registry *registry, const char *word,
                              tutti_meaning forced[TUTTI_OPERATORS])
{
    tutti_meaning meaning;
    const tutti_status status = tutti_registry_find(registry, word, &meaning);

    if (status != TUTTI_OK)
        return status;
    if (meaning.executor)
        forced[meaning.executor->algorithm->op] = meaning;
    for (size_t i = 0; !meaning.executor && i < meaning.plugin->algorithms.count; i++)
        forced[meaning.plugin->algorithms.at[i].op] = meaning;
    return TUTTI_OK;
}

static void set_forced(tutti_selector *selector, tutti_operator op, tutti_meaning meaning)
{
    tutti_menu *menu = selector->menus[op];

    if (menu && memcmp(&meaning, &selector->forced[op], sizeof meaning) != 0) {
        memset(menu->choices, 0, sizeof menu->choices);
        menu->has_warned = false;
    }
    selector->forced[op] = meaning;
}

tutti_status tutti_selector_force(tutti_selector *selector, const char *names)
{
    tutti_meaning forced[TUTTI_OPERATORS] = {0};
    char text[HCCL_COMM_ALGO_MAX_LENGTH];
    const size_t length = strnlen(names, sizeof text);

    if (length == sizeof text)
        return tutti_fail_quietly(HCCL_E_PARA, "the list of algorithms is longer than %zu bytes",
                                  sizeof text - 1);
    memcpy(text, names, length + 1);
    for (char *rest = text, *word; (word = strsep(&rest, ","));) {
        word = trim(word);
        const tutti_status status = *word ? force_one(&selector->registry, word, forced) : TUTTI_OK;
        if (status != TUTTI_OK)
            return status;
    }
    for (int op = 0; op < TUTTI_OPERATORS; op++)
        set_forced(selector, (tutti_operator)op, forced[op]);
    return TUTTI_OK;
}

/* ---- Choosing ---- */

/* A name that means nothing here is the adviser's to report. */
static void enter_proposal(tutti_selector *selector, tutti_contest *contest)
{
    const tutti_adviser *adviser = &selector->adviser;
    const char *name =
        adviser->propose ? adviser->propose(adviser->context, &contest->question) : NULL;
    tutti_meaning meaning;

    if (!name || contest->status != TUTTI_OK)
        return;
    const tutti_status status = tutti_registry_find(&selector->registry, name, &meaning);
    if (status == TUTTI_OK)
        tutti_contest_enter(contest, meaning.plugin);
    else if (status == HCCL_E_OOM)
        contest->status = status;
}

static tutti_status choose_freely(tutti_selector *selector, tutti_contest contest,
                                  tutti_choice *choice)
{
    contest.is_flat = selector->machine.topology.layers <= 1;
    contest.adviser = &selector->adviser;
    for (size_t i = 0; i < selector->registry.plugins.count; i++)
        tutti_contest_enter(&contest, selector->registry.plugins.at[i]);
    tutti_nominate(&contest, &selector->registry, &selector->heats);
    enter_proposal(selector, &contest);
    return tutti_contest_decide(&contest, choice);
}

static const char *is_another(const void *forced, const tutti_executor *executor)
{
    return executor == forced ? NULL : "another is forced";
}

/* If that leaves no choice, says why, once. */
static tutti_status choose_as_forced(tutti_selector *selector, tutti_contest contest,
                                     tutti_choice *choice)
{
    const tutti_operator op = contest.question.op;
    const tutti_meaning *forced = &selector->forced[op];
    tutti_menu *menu = selector->menus[op];

    contest.is_forced = true;
    if (forced->executor) {
        contest.objection = is_another;
        contest.context = forced->executor;
        contest.mode = TUTTI_MODE_AUTO;
    }
    tutti_contest_enter(&contest, forced->plugin);
    const tutti_status status = tutti_contest_decide(&contest, choice);
    if (status != TUTTI_OK || choice->executor || menu->has_warned)
        return status;

    tutti_log(TUTTI_LOG_WARN,
              "%s was forced, but cannot run this %s on %d ranks, as %s; the choice is automatic "
              "instead",
              forced->executor ? forced->executor->name : forced->plugin->name,
              tutti_operators[op].name, selector->machine.ranks, contest.obstacle);
    menu->has_warned = true;
    return TUTTI_OK;
}

tutti_status tutti_selector_rank(tutti_selector *selector, tutti_question question,
                                 tutti_bids *ranking)
{
    const tutti_operator op = question.op;

    if (!selector->menus[op] && !(selector->menus[op] = calloc(1, sizeof(tutti_menu))))
        return tutti_fail_memory("the list of algorithms");

    question.block_bytes = tutti_least_of_class(tutti_size_class(question.block_bytes));
    const tutti_saved_message saved = tutti_message_save();
    const tutti_contest contest = {
        .machine = &selector->machine,
        .ledger = &selector->ledger,
        .question = question,
        .mode = selector->mode,
        .ranking = ranking,
    };
    tutti_choice choice = {0};
    tutti_status status = TUTTI_OK;

    if (selector->forced[op].plugin)
        status = choose_as_forced(selector, contest, &choice);
    if (status == TUTTI_OK && !choice.executor)
        status = choose_freely(selector, contest, &choice);
    if (status != TUTTI_OK)
        return status;
    if (!choice.executor)
        return tutti_fail(HCCL_E_NOT_SUPPORT,
                          "no plugin serves %s%s on %d ranks; `tutti info` lists what is installed",
                          question.strict ? "strict " : "", tutti_operators[op].name,
                          selector->machine.ranks);
    *tutti_menu_entry(selector->menus[op], question) = choice;
    tutti_message_restore(&saved);
    return TUTTI_OK;
}
