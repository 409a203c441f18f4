#include "select/grammar.h"

#include "select/names.h"
#include "select/scanner.h"

#include <stdlib.h>
#include <string.h>

#define ONLY(op) (1U << (op))

enum { ALL = ONLY(TUTTI_OPERATORS) - 1, NO_LEVEL = -1, MOST_ITEMS = 8 };

typedef struct parser {
    tutti_scanner s;
    const tutti_registry *registry;
    tutti_algconfig *config;
} parser;

/* ---- What both grammars have ---- */

static tutti_status expect(parser *p, char token, const char *what)
{
    return tutti_scan_past(&p->s, token) ? TUTTI_OK : tutti_expected(&p->s, what);
}

static bool is_at(const parser *p, const char *word)
{
    return p->s.token == TUTTI_A_WORD && tutti_is_spelt(p->s.word, word);
}

/* The N of "levelN". */
static long level_at(const tutti_scanner *s)
{
    const char *digits = strncasecmp(s->word, "level", 5) == 0 ? s->word + 5 : "";

    return *digits && !digits[strspn(digits, "0123456789")] ? strtol(digits, NULL, 10) : NO_LEVEL;
}

/* Moves past a word that was looked up, or points at it. */
static tutti_status pass_name(parser *p, tutti_status lookup)
{
    if (lookup != TUTTI_OK)
        return tutti_blame(&p->s, "%s", tutti_error_message());
    tutti_scan(&p->s);
    return TUTTI_OK;
}

static tutti_status read_slot(parser *p, tutti_slot *slot)
{
    *slot = (tutti_slot){0};
    if (p->s.token != TUTTI_A_WORD)
        return tutti_expected(&p->s, "a family, such as ring, or NA");
    if (is_at(p, "NA") || is_at(p, "null"))
        return pass_name(p, TUTTI_OK);
    return pass_name(p, tutti_slot_find(p->registry, p->s.word, slot));
}

static tutti_status read_operator(parser *p, tutti_operator_set *set)
{
    static const char *const transfers[] = {"Send", "Receive", "Recv", "SendRecv", "BatchSendRecv"};
    tutti_guess guess = {.word = p->s.word};

    if (p->s.token != TUTTI_A_WORD)
        return tutti_expected(&p->s, "an operator, such as allreduce");
    for (size_t i = 0; i < TUTTI_OPERATORS + TUTTI_COUNT(transfers); i++) {
        const bool is_collective = i < TUTTI_OPERATORS;
        const char *name = is_collective ? tutti_operators[i].name : transfers[i - TUTTI_OPERATORS];

        *set = is_collective ? ONLY(i) : 0;
        if (is_at(p, name))
            return pass_name(p, TUTTI_OK);
        tutti_guess_try(&guess, name);
    }
    tutti_guess_try(&guess, "level0");
    tutti_guess_try(&guess, "level1");
    tutti_guess_try(&guess, "level2");
    return tutti_blame(&p->s, "no operator is named \"%.100s\"; the closest word is %s", p->s.word,
                       guess.closest);
}

static tutti_status add_rule(parser *p, tutti_rule rule)
{
    rule.to = p->s.previous_end;
    return tutti_array_push(&p->config->rules, rule) ? TUTTI_OK
                                                     : tutti_fail_memory("the list of algorithms");
}

/* ---- The level form ---- */

static tutti_status read_level(parser *p, tutti_rule *rule, unsigned *seen)
{
    const long level = level_at(&p->s);

    if (level == NO_LEVEL && p->s.token == TUTTI_A_WORD && tutti_peek(&p->s) == '=')
        return tutti_expected(&p->s, "a level; write \"/\", and not \";\", between operators");
    if (level == NO_LEVEL || level >= TUTTI_MOST_SLOTS)
        return tutti_expected(&p->s, "one of level0 to level3, as in level1:ring");
    if (*seen & ONLY(level))
        return tutti_blame(&p->s, "level%ld is given twice; keep one", level);
    *seen |= ONLY(level);
    tutti_scan(&p->s);

    tutti_status status = expect(p, ':', "\":\"");
    if (status == TUTTI_OK && level == 0 && rule->names_operator && is_at(p, "null"))
        return tutti_blame(&p->s, "an operator's level0 cannot be null; write NA");
    if (status == TUTTI_OK)
        status = read_slot(p, &rule->pattern.slots[level]);
    if (rule->pattern.slots[level].family)
        rule->pattern.count = TUTTI_MAX(rule->pattern.count, (int)level + 1);
    return status;
}

static tutti_status read_levels(parser *p, tutti_rule rule)
{
    unsigned seen = 0;
    tutti_status status;

    rule.pattern.form = TUTTI_LEVELS;
    do
        status = read_level(p, &rule, &seen);
    while (status == TUTTI_OK && tutti_scan_past(&p->s, ';'));
    return status == TUTTI_OK ? add_rule(p, rule) : status;
}

static tutti_status read_levels_for_all(parser *p)
{
    const tutti_status status = read_levels(p, (tutti_rule){.from = p->s.from, .meant = ALL});

    if (status == TUTTI_OK && p->s.token == '/')
        return tutti_blame(&p->s, "levels for all operators must stand alone; put \"others=\" "
                                  "before them to add operators with levels of their own");
    return status == TUTTI_OK ? expect(p, '\0', "\";\" or the end") : status;
}

static tutti_operator_set with_uneven_forms(tutti_operator_set set)
{
    if (set == ONLY(TUTTI_ALL_GATHER))
        return set | ONLY(TUTTI_ALL_GATHER_V);
    if (set == ONLY(TUTTI_REDUCE_SCATTER))
        return set | ONLY(TUTTI_REDUCE_SCATTER_V);
    if (set == ONLY(TUTTI_ALL_TO_ALL))
        return set | ONLY(TUTTI_ALL_TO_ALL_V) | ONLY(TUTTI_ALL_TO_ALL_VC);
    return set;
}

static tutti_status read_levels_for_one(parser *p)
{
    tutti_rule rule = {.names_operator = !is_at(p, "others"), .from = p->s.from, .meant = ALL};

    if (level_at(&p->s) != NO_LEVEL)
        return tutti_expected(&p->s, "an operator, or \"others=\" before the levels for the rest");
    tutti_status status =
        rule.names_operator ? read_operator(p, &rule.meant) : pass_name(p, TUTTI_OK);
    if (status == TUTTI_OK)
        status = expect(p, '=', "\"=\"");
    rule.meant = with_uneven_forms(rule.meant);
    return status == TUTTI_OK ? read_levels(p, rule) : status;
}

static void keep_others_to_the_unlisted(tutti_algconfig *config)
{
    tutti_operator_set listed = 0;

    for (size_t i = 0; i < config->rules.count; i++)
        if (config->rules.at[i].names_operator)
            listed |= config->rules.at[i].meant;
    for (size_t i = 0; i < config->rules.count; i++)
        if (!config->rules.at[i].names_operator)
            config->rules.at[i].meant &= ~listed;
}

static tutti_status read_levels_for_each(parser *p)
{
    tutti_status status;

    do
        status = read_levels_for_one(p);
    while (status == TUTTI_OK && tutti_scan_past(&p->s, '/'));
    keep_others_to_the_unlisted(p->config);
    return status == TUTTI_OK ? expect(p, '\0', "\";\", \"/\" or the end") : status;
}

/* ---- The executor form ---- */

typedef struct item {
    long level;
    tutti_slot slot;
} item;

typedef struct items {
    int count;
    item at[MOST_ITEMS]; /* by level */
} items;

static bool scan_past_not(parser *p)
{
    return is_at(p, "not") && tutti_peek(&p->s) == '(' && tutti_scan_past(&p->s, TUTTI_A_WORD) &&
           tutti_scan_past(&p->s, '(');
}

/* False if there is no room. */
static bool place_item(items *list, item new)
{
    int i = 0;

    while (i < list->count && list->at[i].level < new.level)
        i++;
    if (i == list->count || list->at[i].level != new.level) {
        if (list->count == MOST_ITEMS)
            return false;
        memmove(&list->at[i + 1], &list->at[i], (size_t)(list->count++ - i) * sizeof new);
    }
    list->at[i] = new;
    return true;
}

static tutti_status read_item(parser *p, items *list)
{
    const tutti_scanner start = p->s;
    item new = {.level = list->count ? list->at[list->count - 1].level + 1 : 0};
    tutti_status status = TUTTI_OK;

    if (level_at(&p->s) != NO_LEVEL) {
        new.level = TUTTI_MIN(level_at(&p->s), INT32_MAX / 2);
        tutti_scan(&p->s);
        status = expect(p, '=', "\"=\"");
    }
    const bool is_negated = status == TUTTI_OK && scan_past_not(p);
    if (is_negated && (is_at(p, "NA") || is_at(p, "null")))
        return tutti_expected(&p->s, "a family, such as ring");
    if (status == TUTTI_OK)
        status = read_slot(p, &new.slot);
    if (status == TUTTI_OK && is_negated)
        status = expect(p, ')', "\")\"");
    new.slot.is_negated = is_negated;
    if (status == TUTTI_OK && !place_item(list, new))
        return tutti_blame(&start, "there are more than %d levels; no composition has over %d",
                           MOST_ITEMS, TUTTI_MOST_LEVELS);
    return status;
}

/* Gaps are closed. But a composition needs two levels, so a lone item stays where it was put. */
static void fill_slots(tutti_pattern *pattern, const items *list)
{
    if (pattern->form == TUTTI_COMPOSED && list->count == 1)
        pattern->count = (int)TUTTI_MIN(list->at[0].level, tutti_most_levels(pattern->manner) - 1);
    for (int i = 0; i < list->count && pattern->count < TUTTI_MOST_SLOTS; i++)
        pattern->slots[pattern->count++] = list->at[i].slot;
}

static tutti_status read_manner(parser *p, tutti_pattern *pattern)
{
    tutti_guess guess = {.word = p->s.word};

    if (is_at(p, "Sole") || is_at(p, "StrictOrdered")) {
        pattern->form = is_at(p, "Sole") ? TUTTI_SOLE : TUTTI_STRICT;
        return pass_name(p, TUTTI_OK);
    }
    pattern->form = TUTTI_COMPOSED;
    for (int manner = 0; manner < TUTTI_MANNERS; manner++) {
        pattern->manner = (tutti_manner)manner;
        if (is_at(p, tutti_manner_names[manner]))
            return pass_name(p, TUTTI_OK);
        tutti_guess_try(&guess, tutti_manner_names[manner]);
    }
    tutti_guess_try(&guess, "Sole");
    tutti_guess_try(&guess, "StrictOrdered");
    return tutti_blame(&p->s, "no composition is named \"%.100s\"; the closest is %s", p->s.word,
                       guess.closest);
}

static tutti_status read_braces(parser *p, tutti_pattern *pattern)
{
    items list = {0};
    tutti_status status = read_manner(p, pattern);
    if (status != TUTTI_OK)
        return status;

    tutti_scan(&p->s); /* past the brace */
    if (p->s.token != '}') {
        do
            status = read_item(p, &list);
        while (status == TUTTI_OK && tutti_scan_past(&p->s, ','));
    }
    fill_slots(pattern, &list);
    return status == TUTTI_OK ? expect(p, '}', "\",\" or \"}\"") : status;
}

static tutti_status read_unit(parser *p, tutti_rule *rule)
{
    tutti_name name;

    if (p->s.token != TUTTI_A_WORD)
        return tutti_expected(&p->s, "an algorithm, such as ring");
    if (tutti_peek(&p->s) == '{')
        return read_braces(p, &rule->pattern);
    const tutti_status status = tutti_name_find(p->registry, p->s.word, &name);
    if (status != TUTTI_OK)
        return pass_name(p, status);

    rule->pattern = name.pattern;
    if (name.op != TUTTI_ANY_OPERATOR) {
        const tutti_operator_set own = name.op == TUTTI_POINT_TO_POINT ? 0 : ONLY(name.op);
        if (rule->names_operator && rule->meant != own)
            return tutti_blame(&p->s, "that is an executor of another operator; it needs none "
                                      "before it");
        rule->meant = own;
    }
    return pass_name(p, TUTTI_OK);
}

static tutti_status read_rule(parser *p)
{
    tutti_rule rule = {.from = p->s.from, .meant = ALL};
    tutti_status status = TUTTI_OK;

    rule.names_operator = p->s.token == TUTTI_A_WORD && tutti_peek(&p->s) == ':';
    if (rule.names_operator && level_at(&p->s) == NO_LEVEL) {
        status = read_operator(p, &rule.meant);
        tutti_scan(&p->s); /* past the colon */
    }
    if (status == TUTTI_OK && level_at(&p->s) != NO_LEVEL && tutti_peek(&p->s) == ':')
        return tutti_blame(&p->s, "levels do not mix with names and rules; write them alone, as "
                                  "in level1:ring or allreduce=level1:ring");
    rule.excludes = status == TUTTI_OK && scan_past_not(p);
    if (status == TUTTI_OK)
        status = read_unit(p, &rule);
    if (status == TUTTI_OK && rule.excludes)
        status = expect(p, ')', "\")\"");
    return status == TUTTI_OK ? add_rule(p, rule) : status;
}

/* A list that a script has joined with commas may have empty entries. */
static bool scan_past_commas(parser *p)
{
    const bool has_comma = p->s.token == ',';

    while (p->s.token == ',')
        tutti_scan(&p->s);
    return has_comma;
}

static tutti_status read_rules(parser *p)
{
    scan_past_commas(p);
    while (p->s.token) {
        const tutti_status status = read_rule(p);
        if (status != TUTTI_OK)
            return status;
        if (p->s.token && !tutti_scan_past(&p->s, ';') && !scan_past_commas(p))
            return tutti_expected(&p->s, "\";\", \",\" or the end");
    }
    return TUTTI_OK;
}

/* The first two tokens tell the grammars apart. */
tutti_status tutti_grammar_read(const tutti_registry *registry, tutti_algconfig *config)
{
    parser p = {{config->text, .joins_words = true}, registry, config};

    tutti_scan(&p.s);
    if (level_at(&p.s) != NO_LEVEL)
        return read_levels_for_all(&p);
    if (p.s.token == TUTTI_A_WORD && tutti_peek(&p.s) == '=')
        return read_levels_for_each(&p);

    p.s = (tutti_scanner){.text = config->text};
    tutti_scan(&p.s);
    return read_rules(&p);
}
