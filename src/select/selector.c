#include "select/selector.h"

#include "select/levels.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void tutti_selector_close(tutti_selector *selector)
{
    for (int op = 0; op < TUTTI_OPERATORS; op++)
        free(selector->menus[op]);
    tutti_algconfig_free(&selector->forced);
    tutti_ledger_close(&selector->ledger);
    tutti_heats_close(&selector->heats);
    tutti_registry_close(&selector->registry);
    *selector = (tutti_selector){0};
}

tutti_status tutti_selector_force(tutti_selector *selector, const char *text)
{
    tutti_algconfig forced;
    const tutti_status status = tutti_algconfig_parse(&selector->registry, text, &forced);
    if (status != TUTTI_OK)
        return status;

    const bool is_new = strcmp(text, selector->forced.text ? selector->forced.text : "") != 0;
    for (int op = 0; is_new && op < TUTTI_OPERATORS; op++) {
        free(selector->menus[op]);
        selector->menus[op] = NULL;
    }
    tutti_algconfig_free(&selector->forced);
    selector->forced = forced;
    return TUTTI_OK;
}

/* ---- Contests ---- */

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
    if (status == HCCL_E_OOM)
        contest->status = status;
    if (status != TUTTI_OK)
        return;
    tutti_contest_enter(contest, meaning.plugin);
    if (meaning.executor)
        tutti_contest_enter_one(contest, meaning.plugin, meaning.executor);
}

static tutti_status choose_freely(tutti_selector *selector, tutti_contest *contest,
                                  tutti_choice *choice)
{
    contest->is_flat = selector->machine.topology.layers <= 1;
    contest->adviser = &selector->adviser;
    for (size_t i = 0; i < selector->registry.plugins.count; i++)
        tutti_contest_enter(contest, selector->registry.plugins.at[i]);
    tutti_nominate(contest, &selector->registry, &selector->heats);
    enter_proposal(selector, contest);
    return tutti_contest_decide(contest, choice);
}

static const char *objection_of_pattern(const void *pattern, const tutti_executor *executor)
{
    return tutti_pattern_objection(pattern, executor);
}

static tutti_status choose_within(tutti_selector *selector, const tutti_pattern *pattern,
                                  tutti_contest *contest, tutti_choice *choice)
{
    contest->is_forced = pattern->form == TUTTI_COMPOSED || tutti_slot_is_fixed(pattern->slots);
    contest->is_flat = !contest->is_forced && selector->machine.topology.layers <= 1;
    contest->objection = objection_of_pattern;
    contest->context = pattern;
    if (pattern->engine != TUTTI_MODE_AUTO)
        contest->mode = tutti_is_offload(pattern->engine) ? pattern->engine : TUTTI_MODE_AUTO;

    for (size_t i = 0; i < selector->registry.plugins.count; i++)
        tutti_contest_enter(contest, selector->registry.plugins.at[i]);
    if (pattern->form == TUTTI_COMPOSED)
        tutti_nominate_like(pattern, contest, &selector->registry, &selector->heats);
    return tutti_contest_decide(contest, choice);
}

static const char *objection_of_exclusions(const void *forced, const tutti_executor *executor)
{
    const tutti_algconfig *config = forced;

    for (size_t i = 0; i < config->rules.count; i++) {
        const tutti_rule *rule = &config->rules.at[i];
        if (tutti_set_has(rule->applies, executor->algorithm->op) &&
            !tutti_pattern_objection(&rule->pattern, executor))
            return "the setting excludes it";
    }
    return NULL;
}

/* ---- Following the setting ---- */

static char *fallback_for(const tutti_selector *selector, tutti_question question)
{
    return selector->menus[question.op]->fallbacks[question.strict];
}

enum { FALLBACK_BYTES = sizeof((tutti_menu){0}.fallbacks[0]), MOST_QUOTED = 200 };

/* Says, once for an operator, why a rule is not followed. */
static void fall_back(tutti_selector *selector, tutti_question question, const tutti_rule *rule,
                      const char *reason, const char *outcome)
{
    tutti_menu *menu = selector->menus[question.op];

    snprintf(fallback_for(selector, question), FALLBACK_BYTES, "%s", reason);
    if (!menu->has_warned)
        tutti_log(TUTTI_LOG_WARN, "%.*s was forced, but cannot run this %s on %d ranks, as %s; %s",
                  TUTTI_MIN(rule->to - rule->from, MOST_QUOTED), selector->forced.text + rule->from,
                  tutti_operators[question.op].name, selector->machine.ranks, reason, outcome);
    menu->has_warned = true;
}

/* Levels are often set for a whole job, and then are idle in many of its communicators. */
static void note_idleness(tutti_selector *selector, tutti_question question, const tutti_rule *rule,
                          const char *reason)
{
    snprintf(fallback_for(selector, question), FALLBACK_BYTES, "%s", reason);
    tutti_warn_once("%.*s was forced, but has no effect, as %s; the choice is automatic instead",
                    TUTTI_MIN(rule->to - rule->from, MOST_QUOTED),
                    selector->forced.text + rule->from, reason);
}

static void note_silence(tutti_selector *selector, tutti_question question)
{
    char *fallback = fallback_for(selector, question);

    if (!*fallback)
        snprintf(fallback, FALLBACK_BYTES, "it names nothing that serves %s here",
                 tutti_operators[question.op].name);
}

static const char automatic[] = "the choice is automatic instead";

/* False if the levels leave the choice automatic. */
static bool fit_levels(tutti_selector *selector, tutti_question question, const tutti_rule *rule,
                       tutti_pattern *pattern)
{
    const tutti_machine *machine = &selector->machine;
    const tutti_fitting fitting =
        tutti_levels_fit(rule, question.op, &machine->topology, machine->ranks);

    if (fitting.idleness)
        note_idleness(selector, question, rule, fitting.idleness);
    else if (*fitting.shortfall)
        fall_back(selector, question, rule, fitting.shortfall,
                  fitting.forces ? "that level is automatic instead" : automatic);
    else if (!fitting.forces && rule->pattern.count > 0)
        note_silence(selector, question);
    *pattern = fitting.pattern;
    return fitting.forces;
}

static tutti_status follow(tutti_selector *selector, const tutti_rule *rule, tutti_contest contest,
                           tutti_choice *choice)
{
    tutti_pattern pattern = rule->pattern;
    tutti_status status = TUTTI_OK;

    if (pattern.form == TUTTI_LEVELS && !fit_levels(selector, contest.question, rule, &pattern))
        return TUTTI_OK;
    if (rule->excludes) {
        contest.objection = objection_of_exclusions;
        contest.context = &selector->forced;
        status = choose_freely(selector, &contest, choice);
    } else {
        status = choose_within(selector, &pattern, &contest, choice);
    }
    if (status == TUTTI_OK && !choice->executor)
        fall_back(selector, contest.question, rule,
                  contest.obstacle ? contest.obstacle : "it leaves no algorithm that can",
                  automatic);
    return status;
}

/* May leave no choice. */
static tutti_status choose_as_forced(tutti_selector *selector, tutti_contest contest,
                                     tutti_choice *choice)
{
    const tutti_question question = contest.question;

    for (size_t i = selector->forced.rules.count; i-- > 0;) {
        const tutti_rule *rule = &selector->forced.rules.at[i];

        if (tutti_set_has(rule->unmet, question.op))
            fall_back(selector, question, rule,
                      "no installed algorithm for the operator matches it", "it is passed over");
        if (tutti_set_has(rule->applies, question.op))
            return follow(selector, rule, contest, choice);
    }
    if (selector->forced.rules.count)
        note_silence(selector, question);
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
    tutti_contest contest = {
        .machine = &selector->machine,
        .ledger = &selector->ledger,
        .question = question,
        .mode = selector->mode,
        .ranking = ranking,
    };
    tutti_choice choice = {0};
    tutti_status status = choose_as_forced(selector, contest, &choice);

    if (status == TUTTI_OK && !choice.executor)
        status = choose_freely(selector, &contest, &choice);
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
