/* Laws that hold for random tuning tables. TUTTI_TEST_SEED=N draws others. */
#include "../hccl/harness/random.h"
#include "../tap.h"
#include "base/file.h"
#include "cli/tuning_file.h"
#include "in_memory.h"
#include "plan/operator.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum { TRIALS = 60, MOST_RULES = 24, MOST_RANKS = 16 };

/* A machine, its rules, and the table that the command writes for them. */
typedef struct sample {
    tutti_place places[MOST_RANKS];
    tutti_machine machine;
    cli_rule rules[MOST_RULES];
    size_t rule_count;
    char *text;
    size_t bytes;
} sample;

static uint64_t dice;
static char file[] = "/tmp/tutti-tuning-XXXXXX";

static size_t pick(size_t below)
{
    return draw_below(&dice, below);
}

/* ---- Drawing tables ---- */

static tutti_machine machine_at(const tutti_place *places, int ranks, int cpus)
{
    tutti_machine machine = {.ranks = ranks, .cpus = cpus};

    if (tutti_topology_make(places, ranks, &machine.topology) != TUTTI_OK)
        abort();
    tutti_machine_assume(&machine, true);
    return machine;
}

static void draw_machine(sample *s)
{
    const int ranks = 2 + (int)pick(MOST_RANKS - 2);

    for (int rank = 1; rank < ranks; rank++) {
        s->places[rank] = s->places[rank - 1];
        s->places[rank].keys[0] += pick(4) == 0;
        s->places[rank].keys[1] += pick(16) == 0;
    }
    s->machine = machine_at(s->places, ranks, 1 + (int)pick(MOST_RANKS));
    for (int layer = 0; layer <= tutti_outermost_layer(&s->machine); layer++) {
        tutti_tariff *t = &s->machine.tariffs[layer];
        uint64_t *const times[] = {&t->latency, &t->sending, &t->receiving,
                                   &t->writing, &t->reading, &t->wire};

        for (size_t i = 0; i < TUTTI_COUNT(times); i++)
            *times[i] = pick((size_t)1 << pick(30));
    }
}

static uint64_t draw_size(void)
{
    return (uint64_t)pick(2000) << pick(40);
}

/* They overlap, and leave gaps. */
static void draw_rules(sample *s)
{
    static const char *const names[] = {"Ring", "NHR_V1", "SequenceMeshNB", "a\"b\\c", "Größe"};

    s->rule_count = pick(MOST_RULES + 1);
    for (cli_rule *rule = s->rules; rule < s->rules + s->rule_count; rule++) {
        rule->op = (tutti_operator)pick(pick(2) ? 2 : TUTTI_OPERATORS);
        rule->from = pick(4) ? draw_size() : 0;
        rule->below = pick(4) ? rule->from + 1 + draw_size() : 0;
        rule->executor = names[pick(TUTTI_COUNT(names))];
        rule->measured_us = (double)pick(3);
    }
}

static void draw_sample(sample *s)
{
    static const tutti_file_kind kind = {"table", "the test", 1};

    *s = (sample){0};
    draw_machine(s);
    draw_rules(s);
    const cli_tuning tuning = {
        {&s->machine, "shm", "tcp"}, HCCL_DATA_TYPE_FP32, s->rules, s->rule_count};
    if (!cli_tuning_write(file, &tuning) ||
        tutti_file_read(&kind, file, &s->text, &s->bytes) != TUTTI_OK)
        abort();
}

/* ---- What a table should say ---- */

static const char *expected_for(const sample *s, tutti_operator op, uint64_t bytes)
{
    for (const cli_rule *rule = s->rules; rule < s->rules + s->rule_count; rule++)
        if (rule->op == op && bytes >= rule->from && (!rule->below || bytes < rule->below))
            return rule->executor;
    return "";
}

/* On both sides of every bound. A table that is passed over names nothing. */
static bool has_rules(const sample *s, const tutti_tuning *tuning, bool is_used)
{
    for (const cli_rule *rule = s->rules; rule < s->rules + s->rule_count; rule++) {
        const uint64_t sizes[] = {rule->from - 1, rule->from, rule->below - 1, rule->below};

        for (size_t i = 0; i < TUTTI_COUNT(sizes); i++) {
            const char *name = named_for(tuning, rule->op, sizes[i], sizes[i]);
            if (strcmp(name ? name : "", is_used ? expected_for(s, rule->op, sizes[i]) : "") != 0)
                return false;
        }
    }
    return true;
}

/* A table has six digits. */
static bool is_near(uint64_t a, uint64_t b)
{
    return fabs((double)a - (double)b) <= 1e-5 * (double)b;
}

static bool has_links(const tutti_machine *got, const tutti_machine *want)
{
    for (int layer = 0; layer <= tutti_outermost_layer(want); layer++) {
        const tutti_tariff *a = &got->tariffs[layer], *b = &want->tariffs[layer];

        if (!is_near(a->latency, b->latency) || !is_near(a->sending, b->sending) ||
            !is_near(a->receiving, b->receiving) || !is_near(a->writing, b->writing) ||
            !is_near(a->reading, b->reading) || !is_near(a->wire, b->wire))
            return false;
    }
    return true;
}

typedef enum outcome { USED, PASSED_OVER, REFUSED, MISREAD } outcome;

/* Takes the machine over. */
static outcome read_on(tutti_machine machine, const sample *s, const char *text, size_t bytes)
{
    tutti_selector selector = {.machine = machine};
    tutti_tuning *tuning;
    outcome result = MISREAD;

    if (open_text(text, bytes, &selector, &tuning) != TUTTI_OK)
        result = strstr(tutti_error_message(), "tuning table input") ? REFUSED : MISREAD;
    else if (has_rules(s, tuning, false) && has_links(&selector.machine, &machine))
        result = PASSED_OVER;
    else if (has_rules(s, tuning, true) && has_links(&selector.machine, &s->machine))
        result = USED;
    tutti_tuning_close(tuning);
    tutti_topology_free(&machine.topology);
    return result;
}

static outcome read_text(const sample *s, const char *text, size_t bytes)
{
    return read_on(machine_at(s->places, s->machine.ranks, s->machine.cpus), s, text, bytes);
}

/* Takes the tree over. */
static outcome read_tree(const sample *s, json_t *tree)
{
    char *text = json_dumps(tree, JSON_INDENT(pick(3)) | (pick(2) ? JSON_SORT_KEYS : 0) |
                                      (pick(2) ? JSON_ENSURE_ASCII : 0));
    const outcome result = read_text(s, text, strlen(text));

    free(text);
    json_decref(tree);
    return result;
}

/* ---- Laws ---- */

static bool is_read_as_written(sample *s)
{
    return read_text(s, s->text, s->bytes) == USED;
}

static void respell_size(json_t *rule, const char *key)
{
    static const char *const units[] = {" kib", "KB ", "k"};
    const char *written = json_string_value(json_object_get(rule, key));
    char *unit;
    if (!written)
        return;

    uint64_t bytes = strtoull(written, &unit, 10);
    for (const char *u = "KMGT"; *unit && u[0]; u++) {
        bytes <<= 10;
        if (*u == *unit)
            break;
    }
    if (pick(2))
        json_object_set_new(rule, key, json_integer((json_int_t)bytes));
    else
        json_object_set_new(rule, key,
                            json_sprintf(" %.10f%s", (double)bytes / 1024, units[pick(3)]));
}

static bool ignores_spelling(sample *s)
{
    json_t *tree = json_loads(s->text, 0, NULL), *list, *rule;
    const char *key;
    size_t i;

    json_object_foreach(json_object_get(tree, "rules"), key, list)
    {
        json_array_foreach(list, i, rule)
        {
            respell_size(rule, "from");
            respell_size(rule, "below");
            json_object_set_new(rule, pick(2) ? "comment" : "of_a_later_release", json_true());
        }
    }
    return read_tree(s, tree) == USED;
}

static bool fits_only_its_topology(sample *s)
{
    const int ranks = s->machine.ranks, cpus = s->machine.cpus;
    const outcome with_other_cpus = cpus < ranks ? PASSED_OVER : USED;

    if (read_on(machine_at(s->places, ranks, cpus + 1), s, s->text, s->bytes) != with_other_cpus ||
        read_on(machine_at(s->places, ranks + 1, cpus), s, s->text, s->bytes) != PASSED_OVER)
        return false;

    /* The last rank joins the host before it, or gets its own. */
    tutti_place *last = &s->places[ranks - 1];
    const bool is_alone = memcmp(last, last - 1, sizeof *last) != 0;
    *last = last[-1];
    last->keys[0] += !is_alone;
    return read_text(s, s->text, s->bytes) == PASSED_OVER;
}

static bool is_refused_if_cut(sample *s)
{
    return read_text(s, s->text, pick(s->bytes - 1)) == REFUSED;
}

static bool blames_a_bad_value(sample *s)
{
    static const char *const bad[] = {"-1", "true", "[1]", "{}", "\"1,5\"", "\"2 ms\""};
    json_t *tree = json_loads(s->text, 0, NULL), *object;
    const char *key;
    char path[64];

    if (s->rule_count && pick(2)) {
        const char *op = tutti_operators[s->rules[pick(s->rule_count)].op].name;
        const json_t *list = json_object_get(json_object_get(tree, "rules"), op);
        const size_t index = pick(json_array_size(list));

        object = json_array_get(list, index);
        key = pick(2) ? "from" : "below";
        snprintf(path, sizeof path, "rules.%s[%zu].%s is ", op, index, key);
    } else {
        const json_t *links = json_object_get(tree, "links");
        const size_t layer = pick(json_array_size(links));

        object = json_array_get(links, layer);
        key = tutti_link_parameters[pick(json_object_size(object))].name;
        snprintf(path, sizeof path, "links[%zu].%s is ", layer, key);
    }
    json_object_set_new(object, key,
                        json_loads(bad[pick(TUTTI_COUNT(bad))], JSON_DECODE_ANY, NULL));
    return read_tree(s, tree) == REFUSED && strstr(tutti_error_message(), path);
}

static void test_law(bool (*law)(sample *), const char *promise)
{
    bool holds = true;

    for (int trial = 0; holds && trial < TRIALS; trial++) {
        sample s;

        draw_sample(&s);
        holds = law(&s);
        if (!holds)
            fprintf(stderr, "trial %d: %s\n%s", trial, tutti_error_message(), s.text);
        free(s.text);
        tutti_topology_free(&s.machine.topology);
    }
    tap_ok(holds, "%s", promise);
}

int main(void)
{
    const char *seed = getenv("TUTTI_TEST_SEED");

    dice = seed ? strtoull(seed, NULL, 10) : 1;
    tutti_log_set_level(TUTTI_LOG_OFF);
    if (close(mkstemp(file)) != 0)
        abort();
    test_law(is_read_as_written, "what is written is read back");
    test_law(ignores_spelling, "units, layout, the order of keys and unknown keys change nothing");
    test_law(fits_only_its_topology, "another topology gets neither rules nor links");
    test_law(is_refused_if_cut, "a table that is cut short is refused");
    test_law(blames_a_bad_value, "a bad value is refused by its path");
    unlink(file);
    return tap_done();
}
