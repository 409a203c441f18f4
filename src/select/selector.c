#include "select/selector.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* One decision. */
typedef struct search {
    tutti_selector *selector;
    tutti_meaning forced;
    bool strict;
    uint64_t bytes;
    tutti_choice best;
    uint64_t best_cost;
    const char *obstacle; /* to the latest candidate that was passed over */
} search;

static void close_menu(tutti_menu *menu)
{
    for (size_t i = 0; menu && i < menu->candidates.count; i++)
        free(menu->candidates.at[i].unfit);
    if (menu)
        free(menu->candidates.at);
    free(menu);
}

void tutti_selector_close(tutti_selector *selector)
{
    for (int op = 0; op < TUTTI_OPERATORS; op++)
        close_menu(selector->menus[op]);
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

static tutti_menu *make_menu(const tutti_registry *registry, tutti_operator op)
{
    tutti_menu *menu = calloc(1, sizeof *menu);

    for (size_t i = 0; menu && i < registry->plugins.count; i++) {
        const tutti_plugin *plugin = registry->plugins.at[i];
        for (size_t k = 0; k < plugin->algorithms.count; k++) {
            const tutti_candidate candidate = {plugin, .algorithm = &plugin->algorithms.at[k]};
            if (candidate.algorithm->op == op && !tutti_array_push(&menu->candidates, candidate)) {
                close_menu(menu);
                return NULL;
            }
        }
    }
    return menu;
}

/* Only a lack of memory fails: that must not lead this rank to another choice than its peers. */
static tutti_status profile(tutti_candidate *c, const tutti_machine *machine)
{
    const tutti_status status = tutti_profile_make(c->algorithm, machine->ranks, &c->profile);

    if (status == HCCL_E_OOM)
        return status;
    if (status != TUTTI_OK && !(c->unfit = strdup(tutti_error_message())))
        return tutti_fail_memory("the reason why an algorithm is unfit");
    if (status != TUTTI_OK && status != HCCL_E_NOT_SUPPORT)
        tutti_log(TUTTI_LOG_WARN, "the %s of %s is not used: %s; `tutti check` tells more",
                  tutti_operators[c->algorithm->op].name, c->plugin->file, c->unfit);
    for (size_t i = 0; status == TUTTI_OK && i < TUTTI_COUNT(c->tile_bytes); i++)
        c->tile_bytes[i] = tutti_tile_bytes(&c->profile, machine, 1U << i);
    c->is_profiled = true;
    return TUTTI_OK;
}

static bool is_allowed(const search *s, const tutti_executor *executor)
{
    const tutti_mode mode = s->selector->mode;

    if (s->forced.executor)
        return executor == s->forced.executor;
    if (mode == TUTTI_MODE_HOST || mode == TUTTI_MODE_HOST_TS)
        return !executor->fused;
    return mode != TUTTI_MODE_AIV || executor->fused;
}

static void weigh(search *s, const tutti_candidate *c)
{
    for (size_t i = 0; i < c->plugin->executors.count; i++) {
        const tutti_executor *executor = &c->plugin->executors.at[i];
        if (executor->algorithm != c->algorithm || !is_allowed(s, executor))
            continue;
        const uint64_t cost = tutti_cost(executor, &c->profile, &s->selector->machine, s->bytes);
        if (!s->best.executor || cost < s->best_cost) {
            s->best = (tutti_choice){executor, c};
            s->best_cost = cost;
        }
    }
}

static tutti_status look_through(search *s, tutti_menu *menu)
{
    for (size_t i = 0; i < menu->candidates.count; i++) {
        tutti_candidate *c = &menu->candidates.at[i];

        if ((s->forced.plugin && s->forced.plugin != c->plugin) ||
            (s->forced.executor && s->forced.executor->algorithm != c->algorithm))
            continue;
        if (s->strict && !c->algorithm->strict) {
            s->obstacle = "it does not reduce in the order that strict mode demands";
            continue;
        }
        const tutti_status status = c->is_profiled ? TUTTI_OK : profile(c, &s->selector->machine);
        if (status != TUTTI_OK)
            return status;
        if (c->unfit)
            s->obstacle = c->unfit;
        else
            weigh(s, c);
    }
    return TUTTI_OK;
}

static tutti_status fall_back(search *s, tutti_menu *menu, tutti_operator op)
{
    if (!menu->has_warned)
        tutti_log(TUTTI_LOG_WARN,
                  "%s was forced, but cannot run this %s on %d ranks, as %s; the "
                  "choice is automatic instead",
                  s->forced.executor ? s->forced.executor->name : s->forced.plugin->name,
                  tutti_operators[op].name, s->selector->machine.ranks, s->obstacle);
    menu->has_warned = true;
    s->forced = (tutti_meaning){0};
    return look_through(s, menu);
}

tutti_status tutti_selector_decide(tutti_selector *selector, tutti_operator op, bool strict,
                                   unsigned size_class)
{
    if (!selector->menus[op] && !(selector->menus[op] = make_menu(&selector->registry, op)))
        return tutti_fail_memory("the list of algorithms");

    const tutti_saved_message saved = tutti_message_save();
    const uint64_t least_bytes = (uint64_t)(2 + size_class % 2) << size_class / 2 >> 1;
    search s = {selector, selector->forced[op], strict, .bytes = least_bytes};
    tutti_status status = look_through(&s, selector->menus[op]);

    if (status == TUTTI_OK && !s.best.executor && s.forced.plugin)
        status = fall_back(&s, selector->menus[op], op);
    if (status != TUTTI_OK)
        return status;
    if (!s.best.executor)
        return tutti_fail(HCCL_E_NOT_SUPPORT,
                          "no plugin serves %s%s on %d ranks; `tutti info` lists what is installed",
                          strict ? "strict " : "", tutti_operators[op].name,
                          selector->machine.ranks);
    selector->menus[op]->choices[strict][size_class] = s.best;
    tutti_message_restore(&saved);
    return TUTTI_OK;
}
