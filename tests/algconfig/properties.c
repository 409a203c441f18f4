/* Laws that hold for random settings. TUTTI_TEST_SEED=N draws others. */
#include "../hccl/harness/random.h"
#include "cluster.h"

#include <ctype.h>

enum { TRIALS = 400 };

#define ONE_OF(...) \
    ((const char *[]){__VA_ARGS__})[pick(TUTTI_COUNT(((const char *[]){__VA_ARGS__})))]

typedef struct text {
    char at[HCCL_COMM_ALGO_MAX_LENGTH];
} text;

static tutti_registry families;
static tutti_selector selectors[4];
static uint64_t dice;

static size_t pick(size_t below)
{
    return draw_below(&dice, below);
}

/* ---- Drawing settings ---- */

static void add(text *t, const char *part)
{
    const size_t used = strlen(t->at);
    snprintf(t->at + used, sizeof t->at - used, "%s", part);
}

static const tutti_plugin *draw_family(void)
{
    return families.plugins.at[pick(families.plugins.count)];
}

static void add_item(text *t)
{
    const bool is_negated = pick(4) == 0;

    add(t, ONE_OF("", "", "", "level0=", "level1=", "level2="));
    add(t, is_negated ? "not(" : "");
    add(t, pick(3) ? draw_family()->name : ONE_OF("mesh", "nhr", "meshchunk", "meshoneshot"));
    add(t, is_negated ? ")" : "");
}

static void add_unit(text *t)
{
    if (pick(3) == 0) {
        add(t, draw_family()->name);
        return;
    }
    add(t, ONE_OF("sole{", "sequence{", "parallel{", "pipeline{", "concur{", "strictordered{"));
    for (size_t items = pick(4); items > 0; items--) {
        add_item(t);
        add(t, items > 1 ? "," : "");
    }
    add(t, "}");
}

static text draw_rules(void)
{
    text t = {""};

    for (size_t rules = 1 + pick(3); rules > 0; rules--) {
        const bool excludes = pick(4) == 0;

        if (pick(2)) {
            add(&t, tutti_operators[pick(TUTTI_OPERATORS)].name);
            add(&t, ":");
        }
        add(&t, excludes ? "not(" : "");
        add_unit(&t);
        add(&t, excludes ? ")" : "");
        add(&t, rules > 1 ? ONE_OF(";", ",") : "");
    }
    return t;
}

static text draw_levels(void)
{
    static const char *const levels[] = {"level0:", "level1:", "level2:", "level3:"};
    text t = {""};

    add(&t, ONE_OF("", "", "others=", "allreduce=", "reduce=level1:NB/alltoall="));
    for (size_t first = pick(4), left = 1 + pick(4); left > 0; left--) {
        add(&t, levels[(first + left) % 4]);
        add(&t, pick(4) ? draw_family()->name : "NA");
        add(&t, left > 1 ? ";" : "");
    }
    return t;
}

static text draw_setting(void)
{
    return pick(2) ? draw_rules() : draw_levels();
}

static tutti_question draw_question(void)
{
    return (tutti_question){(tutti_operator)pick(TUTTI_OPERATORS), .block_bytes = 8 << pick(20)};
}

static tutti_selector *draw_selector(void)
{
    return &selectors[pick(TUTTI_COUNT(selectors))];
}

/* ---- Laws ---- */

static bool ignores_case_and_blanks(const text *t)
{
    text other = {""};

    for (const char *c = t->at; *c; c++) {
        const bool is_sign = strchr(";,:=/{}()", *c) != NULL;

        add(&other, is_sign ? ONE_OF("", " ", "\t") : "");
        add(&other, (char[]){(char)(pick(2) ? toupper(*c) : tolower(*c)), '\0'});
        add(&other, is_sign ? ONE_OF("", "  ", "\r\n") : "");
    }
    return hash_of(&families, other.at) == hash_of(&families, t->at);
}

static bool blames_a_stray_byte(const text *t)
{
    const size_t at = pick(strlen(t->at) + 1);
    text damaged = *t;
    tutti_algconfig config;

    damaged.at[at] = '\0';
    add(&damaged, ONE_OF("?", "%", "\"", "\x7f", "\xff"));
    add(&damaged, t->at + at);
    if (tutti_algconfig_parse(&families, damaged.at, &config) != HCCL_E_PARA)
        return false;

    /* It may have spoilt the word before it, or cut that off from its sign. */
    size_t start = at;
    while (start > 0 && !strchr(";,:=/{}()", t->at[start - 1]))
        start--;
    const size_t column = strtoul(tutti_error_message() + strlen("column "), NULL, 10);
    return column > start && column <= at + 1;
}

static bool can_be_forced_again(const text *t)
{
    const tutti_question question = draw_question();
    tutti_selector *selector = draw_selector();
    const char *chosen = choice_under(selector, t->at, question);

    return choice_under(selector, chosen, question) == chosen;
}

static bool lets_the_last_rule_win(const text *t)
{
    const tutti_plugin *family = draw_family();
    const tutti_executor *last = &family->executors.at[pick(family->executors.count)];
    const tutti_question question = {last->algorithm->op, .block_bytes = 1024};
    text both = *t;

    add(&both, ";");
    add(&both, last->name);
    return choice_under(draw_selector(), both.at, question) == last->name;
}

static bool obeys_an_exclusion(const text *t)
{
    const tutti_question question = draw_question();
    tutti_selector *selector = draw_selector();
    const char *favourite = choice_under(selector, "", question);
    text both = *t;

    add(&both, ";not(");
    add(&both, favourite);
    add(&both, ")");
    return choice_under(selector, both.at, question) != favourite ||
           *tutti_selector_fallback(selector, question);
}

static bool forgets(const text *t)
{
    const tutti_question question = draw_question();
    tutti_selector *used = draw_selector();
    tutti_selector fresh = {.machine = used->machine};

    require(tutti_registry_copy(&fresh.registry, &families));
    const bool is_same =
        choice_under(used, t->at, question) == choice_under(&fresh, t->at, question);
    tutti_selector_close(&fresh);
    return is_same;
}

static void test_law(bool (*holds)(const text *), text (*draw_text)(void), const char *law)
{
    int broken = 0;

    for (int i = 0; i < TRIALS; i++) {
        const text t = draw_text();

        if (!holds(&t) && broken++ < 3)
            tap_note("not with %s; the latest message is: %s", t.at, tutti_error_message());
    }
    tap_is(broken, 0, "%s", law);
}

int main(void)
{
    static const cluster clusters[TUTTI_COUNT(selectors)] = {
        {"one host", 1, 1, 4}, {"single ranks", 1, 6, 1}, {"hosts", 1, 3, 2}, {"pods", 2, 2, 2}};
    const char *seed = getenv("TUTTI_TEST_SEED");

    dice = seed ? strtoull(seed, NULL, 10) : 1;
    tutti_log_set_level(TUTTI_LOG_ERROR);
    families = built_families();
    for (size_t i = 0; i < TUTTI_COUNT(selectors); i++)
        selectors[i] = selector_for(&clusters[i], &families);

    test_law(ignores_case_and_blanks, draw_setting, "what the grammars allow is read, in any case");
    test_law(blames_a_stray_byte, draw_setting, "a stray byte is pointed at");
    test_law(can_be_forced_again, draw_setting, "the name of any choice forces that choice");
    test_law(lets_the_last_rule_win, draw_rules, "the last rule wins");
    test_law(obeys_an_exclusion, draw_rules, "what is excluded runs only as a fallback");
    test_law(forgets, draw_setting, "a choice does not depend on earlier settings");

    for (size_t i = 0; i < TUTTI_COUNT(selectors); i++)
        close_selector(&selectors[i]);
    tutti_registry_close(&families);
    return tap_done();
}
