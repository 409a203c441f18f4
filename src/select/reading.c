#include "select/reading.h"

#include <stdio.h>
#include <string.h>

/* ---- Vocabulary ---- */

/* A bare "Ccu" leaves it to the rest of the name which mode it is. */
#define SOME_CCU TUTTI_MODE_AUTO

static const struct engine {
    const char *word;
    tutti_mode mode;
} engines[] = {
    {"Host", TUTTI_MODE_HOST},    {"Dpu", TUTTI_MODE_HOST},           {"Aiv", TUTTI_MODE_AIV},
    {"Aicpu", TUTTI_MODE_AI_CPU}, {"Ins", TUTTI_MODE_AI_CPU},         {"", TUTTI_MODE_AI_CPU},
    {"CcuMS", TUTTI_MODE_CCU_MS}, {"CcuSched", TUTTI_MODE_CCU_SCHED}, {"Ccu", SOME_CCU},
    {"CcuKfc", SOME_CCU},
};

static const char *const transfers[] = {"Send", "Recv", "SendRecv", "BatchSendRecv"};

enum {
    WIRING = 0,
    ONE_SHOT = 1,
    TWO_SHOT = 2,
    CHUNK = 4,
    VARIANT_MARKS = 7,
    GRID = 8,
    DIRECT = 16
};

static const char *const variants[VARIANT_MARKS + 1] = {
    [ONE_SHOT] = "OneShot",
    [TWO_SHOT] = "TwoShot",
    [CHUNK] = "Chunk",
    [CHUNK | TWO_SHOT] = "ChunkTwoShot",
};

typedef enum role {
    FAMILY, /* another name for one */
    SUFFIX, /* follows a family, in any order. An NPU's WIRING means nothing here */
    TAIL    /* all that follows the operator, where that does not say what it means */
} role;

static const struct alias {
    role role;
    const char *word, *meaning;
    const char *only_for; /* one operator */
    unsigned marks;
    tutti_mode ccu;
} aliases[] = {
    {FAMILY, "Mesh1D", .meaning = "Mesh"},
    {FAMILY, "fullmesh", .meaning = "Mesh"},
    {FAMILY, "MeshConcur", .meaning = "Mesh"},
    {FAMILY, "MeshConcurrent", .meaning = "Mesh"},
    {FAMILY, "H-D_R", .meaning = "RHD"},

    {SUFFIX, "OneShot", .marks = ONE_SHOT},
    {SUFFIX, "TwoShot", .marks = TWO_SHOT},
    {SUFFIX, "Chunk", .marks = CHUNK},
    {SUFFIX, "MeshChunk", .marks = CHUNK},
    {SUFFIX, "2D", .marks = GRID},
    {SUFFIX, "Mem2Mem", .marks = DIRECT},
    {SUFFIX, "1D", .marks = WIRING},
    {SUFFIX, "2Die", .marks = WIRING},
    {SUFFIX, "Detour", .marks = WIRING},
    {SUFFIX, "MultiLink", .marks = WIRING},
    {SUFFIX, "MultiJetty", .marks = WIRING},
    {SUFFIX, "MutiJetty", .marks = WIRING},
    {SUFFIX, "SingleChannel", .marks = WIRING},
    {SUFFIX, "AicpuReduce", .marks = WIRING},
    {SUFFIX, "Pcie", .marks = WIRING},
    {SUFFIX, "UBX", .marks = WIRING},
    {SUFFIX, "Uboe", .marks = WIRING},
    {SUFFIX, "Dpu", .marks = WIRING},
    {SUFFIX, "Executor", .marks = WIRING},

    {TAIL, "StrictOrderedMesh", .meaning = "SoleMeshStrict"},
    {TAIL, "OrderPreservedGroup", .meaning = "SoleMeshStrict"},
    {TAIL, "SoleMesh2Die", .meaning = "SoleMeshOneShot", .only_for = "AllReduce"},
    {TAIL, "SequenceMesh2Die", .meaning = "SequenceMeshMeshTwoShot", .only_for = "AllReduce"},
    {TAIL, "SequenceMesh2Die", .meaning = "SequenceMeshMesh"},
    {TAIL, "SoleMeshMsConcur", .meaning = "ConcurMeshNHR", .ccu = TUTTI_MODE_CCU_MS},
    {TAIL, "SoleMeshScheConcur", .meaning = "ConcurMeshNHR"},
    {TAIL, "ParallelRSAGDpu", .meaning = "ParallelMeshNHR"},
    {TAIL, "ParallelRSAGUBX", .meaning = "ParallelMeshNHR"},
    {TAIL, "ParallelRSAGUboe", .meaning = "ParallelMeshNHR"},
    {TAIL, "ParallelNHR1DMutiJetty", .meaning = "ParallelMeshNHR"},
    {TAIL, "ParallelNHRNHRUboe", .meaning = "ParallelMeshNHR"},
    {TAIL, "PipeLine", .meaning = "PipeLineMeshNHR"},
    {TAIL, "PipeLinePcie", .meaning = "PipeLineMeshNHR"},
    {TAIL, "PipeLineUBX", .meaning = "PipeLineMeshNHR"},
};

static const struct alias *const aliases_end = aliases + TUTTI_COUNT(aliases);

const char *tutti_usual_spelling(const char *word)
{
    for (const struct alias *a = aliases; a < aliases_end; a++)
        if (a->role == FAMILY && tutti_is_spelt(word, a->word))
            return a->meaning;
    return word;
}

void tutti_visit_parts(const tutti_registry *registry, void (*visit)(void *, const char *),
                       void *context)
{
    for (size_t i = 0; i < registry->plugins.count; i++) {
        const tutti_plugin *plugin = registry->plugins.at[i];

        visit(context, plugin->name);
        for (size_t k = 0; k < plugin->algorithms.count; k++)
            visit(context, plugin->algorithms.at[k].variant);
    }
    for (size_t i = 0; i < TUTTI_COUNT(engines); i++)
        visit(context, engines[i].word);
    for (int op = 0; op < TUTTI_OPERATORS; op++)
        visit(context, tutti_operators[op].name);
    visit(context, "Sole");
    for (int manner = 0; manner < TUTTI_MANNERS; manner++)
        visit(context, tutti_manner_names[manner]);
    for (const struct alias *a = aliases; a < aliases_end; a++)
        visit(context, a->word);
}

/* ---- Reading ----
 *
 * One part may start another, as Mesh does Mesh2D, so every reading is tried. Each function takes
 * the draft so far by value, and returns whether the rest of the word completes it.
 *
 * A word is first taken literally. So a stranger's RingDetour is itself, and no spelling of Ring.
 */

typedef struct reader {
    const tutti_registry *registry;
    tutti_name *result;
    bool is_literal;
    size_t unread; /* the fewest letters that any reading has left */
} reader;

typedef struct draft {
    tutti_name name;
    bool has_manner;
    unsigned marks; /* of the latest family */
} draft;

static const char *after(const reader *r, const char *text, const char *part)
{
    if (!r->is_literal)
        return tutti_after(text, part);
    return strncasecmp(text, part, strlen(part)) == 0 ? text + strlen(part) : NULL;
}

static const tutti_plugin *family_named(const tutti_registry *registry, const char *name)
{
    for (size_t i = 0; i < registry->plugins.count; i++)
        if (strcasecmp(registry->plugins.at[i]->name, name) == 0)
            return registry->plugins.at[i];
    return NULL;
}

/* Applies the marks to the latest family. False if they do not go with it. */
static bool close_slot(const reader *r, draft *d)
{
    tutti_slot *slot = &d->name.pattern.slots[d->name.pattern.count - 1];
    const unsigned marks = d->marks;

    d->marks = 0;
    d->name.pattern.direct |= (marks & DIRECT) != 0;
    if (marks & GRID) {
        char name[TUTTI_WORD_BYTES];

        snprintf(name, sizeof name, "%s2D", slot->family->name);
        slot->family = family_named(r->registry, name);
    }
    if (marks & VARIANT_MARKS) {
        if (slot->variant || !variants[marks & VARIANT_MARKS])
            return false;
        slot->variant = variants[marks & VARIANT_MARKS];
    }
    return slot->family != NULL;
}

static bool finish(reader *r, draft d)
{
    tutti_pattern *pattern = &d.name.pattern;

    if (pattern->count < (pattern->form == TUTTI_COMPOSED ? 2 : 1) || !close_slot(r, &d))
        return false;
    if (d.name.op == TUTTI_ANY_OPERATOR) {
        *r->result = d.name;
        return !pattern->direct;
    }
    if (pattern->engine == SOME_CCU) /* in the older names, which have no manner, MS is the rule */
        pattern->engine =
            d.has_manner || pattern->direct ? TUTTI_MODE_CCU_SCHED : TUTTI_MODE_CCU_MS;
    pattern->direct |= pattern->engine == TUTTI_MODE_CCU_SCHED;
    *r->result = d.name;
    return true;
}

static bool read_on(reader *r, draft d, const char *text);

static bool read_after_family(reader *r, draft d, const tutti_plugin *family, const char *text)
{
    tutti_pattern *pattern = &d.name.pattern;
    const int most = pattern->form == TUTTI_COMPOSED ? tutti_most_levels(pattern->manner) : 1;

    if (!family || !text || pattern->count == most || (pattern->count && !close_slot(r, &d)))
        return false;
    tutti_slot *slot = &pattern->slots[pattern->count++];

    slot->family = family;
    for (size_t i = 0; i < family->algorithms.count; i++) {
        slot->variant = family->algorithms.at[i].variant;
        if (*slot->variant && read_on(r, d, after(r, text, slot->variant)))
            return true;
    }
    slot->variant = NULL;
    return read_on(r, d, text);
}

static bool read_alias(reader *r, draft d, const struct alias *a, const char *rest)
{
    if (r->is_literal && a->marks != DIRECT)
        return false;
    if (a->role == FAMILY)
        return read_after_family(r, d, family_named(r->registry, a->meaning), rest);
    d.marks |= a->marks;
    return a->role == SUFFIX && d.name.pattern.count > 0 && read_on(r, d, rest);
}

/* A NULL text stands for a part that did not match. */
static bool read_on(reader *r, draft d, const char *text)
{
    if (!text)
        return false;
    r->unread = TUTTI_MIN(r->unread, strlen(text));
    if (!*text)
        return finish(r, d);

    for (size_t i = r->registry->plugins.count; i-- > 0;) { /* a name before those that start it */
        const tutti_plugin *family = r->registry->plugins.at[i];
        if (read_after_family(r, d, family, after(r, text, family->name)))
            return true;
    }
    for (const struct alias *a = aliases; a < aliases_end; a++) {
        const char *rest = after(r, text, a->word);
        if (rest && read_alias(r, d, a, rest))
            return true;
    }
    return false;
}

static bool read_manner(reader *r, draft d, const char *text)
{
    if (read_on(r, d, text))
        return true;
    d.has_manner = true;
    if (read_on(r, d, after(r, text, "Sole")))
        return true;

    d.name.pattern.form = TUTTI_COMPOSED;
    for (int manner = 0; manner < TUTTI_MANNERS; manner++) {
        d.name.pattern.manner = (tutti_manner)manner;
        if (read_on(r, d, after(r, text, tutti_manner_names[manner])))
            return true;
    }
    return false;
}

static bool read_tail(reader *r, draft d, const char *text)
{
    const char *op = tutti_operators[d.name.op].name;

    for (const struct alias *a = aliases; a < aliases_end; a++) {
        if (a->role != TAIL || !tutti_is_spelt(text, a->word) ||
            (a->only_for && strcmp(a->only_for, op) != 0))
            continue;
        if (d.name.pattern.engine == SOME_CCU)
            d.name.pattern.engine = a->ccu;
        return read_manner(r, d, a->meaning);
    }
    return read_manner(r, d, text);
}

/* There is one way to send, and upstream calls it a mesh. */
static bool read_transfer(reader *r, draft d, const char *text)
{
    d.name.op = TUTTI_POINT_TO_POINT;
    *r->result = d.name;
    return !*text || tutti_is_spelt(text, "Sole") || read_manner(r, d, text);
}

static bool read_operator(reader *r, draft d, const char *text)
{
    r->unread = TUTTI_MIN(r->unread, strlen(text));
    for (d.name.op = 0; d.name.op < TUTTI_OPERATORS; d.name.op++) {
        const char *rest = after(r, text, tutti_operators[d.name.op].name);
        if (rest && read_tail(r, d, rest))
            return true;
    }
    for (size_t i = 0; i < TUTTI_COUNT(transfers); i++) {
        const char *rest = after(r, text, transfers[i]);
        if (rest && read_transfer(r, d, rest))
            return true;
    }
    return false;
}

static bool read_word(reader *r, const char *word)
{
    if (read_manner(r, (draft){.name.op = TUTTI_ANY_OPERATOR}, word))
        return true;
    for (size_t i = 0; i < TUTTI_COUNT(engines); i++) {
        const char *rest = after(r, word, engines[i].word);
        if (rest && read_operator(r, (draft){.name.pattern.engine = engines[i].mode}, rest))
            return true;
    }
    return false;
}

bool tutti_read_name(const tutti_registry *registry, const char *word, tutti_name *name,
                     size_t *understood)
{
    reader literal = {registry, name, .is_literal = true};
    reader loose = {registry, name, .unread = strlen(word)};
    const bool is_read = read_word(&literal, word) || read_word(&loose, word);

    *understood = strlen(word) - loose.unread;
    return is_read;
}
