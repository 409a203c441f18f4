#include "mc2/tiling.h"

#include "base/array.h"
#include "comm/check.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

static_assert(sizeof(tutti_mc2_tiling) == 64 && sizeof(tutti_mc2_tiling_entry) == 280,
              "programs declare these themselves");

enum { DEFAULT_ENGINE = 0, MOST_LISTED_ENTRIES = 3 };

/* Version 2 has no offsets: its entries follow a short head, and name no engine and no type. */
enum { PACKED_VERSION = 2, PACKED_HEAD_BYTES = 24 };

static const struct served {
    HcclCMDType command;
    tutti_operator op;
    const char *legacy_name;
} served[] = {
    {HCCL_CMD_ALLREDUCE, TUTTI_ALL_REDUCE, "AllReduce="},
    {HCCL_CMD_ALLGATHER, TUTTI_ALL_GATHER, "AllGather="},
    {HCCL_CMD_REDUCE_SCATTER, TUTTI_REDUCE_SCATTER, "ReduceScatter="},
    {HCCL_CMD_ALLTOALL, TUTTI_ALL_TO_ALL, "AlltoAll="},
    {HCCL_CMD_ALLTOALLV, TUTTI_ALL_TO_ALL_V, "AlltoAll="},
};

static const char five_operators[] =
    "HCCL_CMD_ALLREDUCE, _ALLGATHER, _REDUCE_SCATTER, _ALLTOALL or _ALLTOALLV";

bool tutti_mc2_operator_of(uint32_t command, tutti_operator *op)
{
    for (size_t i = 0; i < TUTTI_COUNT(served); i++) {
        if (served[i].command == command) {
            *op = served[i].op;
            return true;
        }
    }
    return false;
}

HcclCMDType tutti_mc2_command_of(tutti_operator op)
{
    for (size_t i = 0; i < TUTTI_COUNT(served); i++)
        if (served[i].op == op)
            return served[i].command;
    return HCCL_CMD_INVALID;
}

tutti_mode tutti_mc2_mode_of(const tutti_mc2_menu *menu)
{
    if (menu->engine == TUTTI_MC2_CCU)
        return TUTTI_MODE_CCU_SCHED;
    return menu->engine == TUTTI_MC2_AIV ? TUTTI_MODE_AIV : TUTTI_MODE_AI_CPU;
}

bool tutti_mc2_menus_match(const tutti_mc2_menu *a, const tutti_mc2_menu *b)
{
    if (a->engine != b->engine || a->insists != b->insists || a->count != b->count ||
        strcmp(a->group, b->group) != 0)
        return false;
    for (size_t i = 0; i < a->count; i++)
        if (a->entries[i].op != b->entries[i].op ||
            strcmp(a->entries[i].config, b->entries[i].config) != 0)
            return false;
    return true;
}

/* A field that is full has no NUL. */
static void copy_name(char to[static TUTTI_MC2_NAME_BYTES + 1], const char *from)
{
    const size_t length = strnlen(from, TUTTI_MC2_NAME_BYTES);

    memmove(to, from, length);
    to[length] = '\0';
}

/* ---- Tilings ---- */

/* A tiling, taken apart and aligned. */
typedef struct tiling {
    uint32_t version, count;
    uint32_t offsets[TUTTI_MC2_MOST_ENTRIES];
    tutti_mc2_tiling_entry entries[TUTTI_MC2_MOST_ENTRIES];
} tiling;

static tutti_status take_apart(const char *bytes, tiling *t)
{
    tutti_mc2_tiling head = {0};

    memcpy(&head, bytes, PACKED_HEAD_BYTES); /* has all the offsets that may be listed */
    t->version = head.version;
    t->count = head.mc2HcommCnt;
    if (t->version < PACKED_VERSION)
        return tutti_fail(HCCL_E_PARA,
                          "the tiling has version %" PRIu32 "; give it %d, or %d for the CCU",
                          t->version, TUTTI_MC2_AICPU_VERSION, TUTTI_MC2_CCU_VERSION);

    const bool is_packed = t->version == PACKED_VERSION && head.offset[0] < sizeof head;
    const uint32_t most = is_packed ? TUTTI_MC2_MOST_ENTRIES : MOST_LISTED_ENTRIES;
    if (t->count > most)
        return tutti_fail(HCCL_E_PARA,
                          "the tiling has %" PRIu32 " entries, but may have %" PRIu32
                          "; make another context for the rest",
                          t->count, most);

    for (uint32_t i = 0; i < t->count; i++) {
        tutti_mc2_tiling_entry *entry = &t->entries[i];

        t->offsets[i] = is_packed ? PACKED_HEAD_BYTES + i * sizeof *entry : head.offset[i];
        if (!is_packed && t->offsets[i] < sizeof head)
            return tutti_fail(HCCL_E_PARA,
                              "offset[%" PRIu32 "] of the tiling is %" PRIu32 ", inside its head; "
                              "count it in bytes from the start of the tiling",
                              i, t->offsets[i]);
        memcpy(entry, bytes + t->offsets[i], sizeof *entry);
        if (is_packed) {
            entry->commEngine = DEFAULT_ENGINE;
            entry->srcDataType = HCCL_DATA_TYPE_FP16;
        }
    }
    return TUTTI_OK;
}

/* The first entry that names an engine decides. In later ones, the default means AICPU. */
static tutti_status find_engine(const tiling *t, int *engine)
{
    uint32_t first = 0;

    if (t->count == 0)
        return tutti_fail(HCCL_E_NOT_SUPPORT, "the tiling has no entry; set mc2HcommCnt");
    while (first < t->count && t->entries[first].commEngine == DEFAULT_ENGINE)
        first++;
    *engine = first < t->count ? t->entries[first].commEngine : TUTTI_MC2_AICPU;

    for (uint32_t i = first; i < t->count; i++) {
        const int given = t->entries[i].commEngine;
        const int meant = given == DEFAULT_ENGINE ? TUTTI_MC2_AICPU : given;

        if (meant != *engine || (meant != TUTTI_MC2_AICPU && meant != TUTTI_MC2_CCU))
            return tutti_fail(HCCL_E_NOT_SUPPORT,
                              "entry %" PRIu32 " of the tiling has commEngine %d; give all its "
                              "entries %d for the AICPU, or all %d for the CCU",
                              i, given, TUTTI_MC2_AICPU, TUTTI_MC2_CCU);
    }
    return TUTTI_OK;
}

static tutti_status check_for_ccu(const tiling *t)
{
    tutti_operator op;

    if (t->version != TUTTI_MC2_CCU_VERSION)
        return tutti_fail(HCCL_E_NOT_SUPPORT,
                          "a tiling for the CCU has version %" PRIu32 "; give it %d", t->version,
                          TUTTI_MC2_CCU_VERSION);
    for (uint32_t i = 0; i < t->count; i++)
        if (t->entries[i].opType != t->entries[0].opType ||
            !tutti_mc2_operator_of(t->entries[i].opType, &op))
            return tutti_fail(HCCL_E_NOT_SUPPORT,
                              "entry %" PRIu32 " of a tiling for the CCU has opType %" PRIu32
                              "; give all its entries the same one of %s",
                              i, t->entries[i].opType, five_operators);
    return TUTTI_OK;
}

static tutti_status check_type(const tutti_mc2_tiling_entry *entry)
{
    const bool reduces = entry->opType == HCCL_CMD_ALLREDUCE || entry->opType == HCCL_CMD_REDUCE ||
                         entry->opType == HCCL_CMD_REDUCE_SCATTER;
    const tutti_type *type;
    const tutti_status status = tutti_check_type((HcclDataType)entry->srcDataType, &type);

    return status == TUTTI_OK && reduces ? tutti_check_reduction(type, HCCL_REDUCE_SUM) : status;
}

static tutti_status add_entry(const tiling *t, uint32_t i, tutti_mc2_menu *menu)
{
    const tutti_mc2_tiling_entry *given = &t->entries[i];
    tutti_mc2_entry *entry = &menu->entries[menu->count++];

    if (!tutti_mc2_operator_of(given->opType, &entry->op))
        return tutti_fail(HCCL_E_INTERNAL,
                          "entry %" PRIu32 " of the tiling has opType %" PRIu32
                          ", which no server runs; give it %s",
                          i, given->opType, five_operators);
    if (entry->op == TUTTI_ALL_TO_ALL_V && given->stepSize)
        return tutti_fail(HCCL_E_NOT_SUPPORT,
                          "entry %" PRIu32
                          " of the tiling has stepSize %d, but AlltoAllV runs only "
                          "in whole turns; give it 0",
                          i, given->stepSize);

    entry->offset = t->offsets[i];
    copy_name(entry->config, given->algConfig);
    if (menu->engine != TUTTI_MC2_CCU && !strchr(entry->config, '='))
        copy_name(entry->algorithm, entry->config);
    if (menu->engine == TUTTI_MC2_CCU &&
        (entry->op == TUTTI_ALL_GATHER || entry->op == TUTTI_REDUCE_SCATTER))
        copy_name(entry->algorithm, "mesh"); /* as the context's algorithmType says */
    return TUTTI_OK;
}

tutti_status tutti_mc2_menu_of_tiling(const void *bytes, tutti_mc2_menu *menu)
{
    tiling t;
    tutti_status status = take_apart(bytes, &t);

    *menu = (tutti_mc2_menu){0};
    if (status == TUTTI_OK)
        status = find_engine(&t, &menu->engine);
    if (status == TUTTI_OK && menu->engine == TUTTI_MC2_CCU)
        status = check_for_ccu(&t);
    for (uint32_t i = 0; status == TUTTI_OK && i < t.count; i++)
        status = check_type(&t.entries[i]);
    for (uint32_t i = 0; status == TUTTI_OK && i < t.count; i++)
        status = add_entry(&t, i, menu);
    if (status == TUTTI_OK)
        copy_name(menu->group, t.entries[0].groupName);
    return status;
}

/* ---- One operator's arguments ---- */

/* The family that a text such as "AllGather=level0:ring" stands for, or NULL. */
static const char *legacy_family(const struct served *s, const char *config)
{
    static const struct {
        const char *levels, *family, *exchanging_family;
    } forms[] = {
        {"level0:ring", "ring", NULL},
        {"level0:doublering", "ring", NULL},
        {"level0:fullmesh", "mesh", "mesh"},
        {"level0:pairwise", NULL, "pairwise"},
        {"level0:fullmesh;level1:pairwise", NULL, "pairwise"},
    };
    const bool exchanges = s->op == TUTTI_ALL_TO_ALL || s->op == TUTTI_ALL_TO_ALL_V;
    const size_t length = strlen(s->legacy_name);

    if (strncmp(config, s->legacy_name, length) != 0)
        return NULL;
    for (size_t i = 0; i < TUTTI_COUNT(forms); i++)
        if (strcmp(config + length, forms[i].levels) == 0)
            return exchanges ? forms[i].exchanging_family : forms[i].family;
    return NULL;
}

tutti_status tutti_mc2_menu_of_arguments(uint32_t command, const char *config, int engine,
                                         tutti_mc2_menu *menu)
{
    *menu = (tutti_mc2_menu){.engine = engine, .insists = true};
    if (command >= HCCL_CMD_MAX)
        return tutti_fail(HCCL_E_PARA, "there is no opType %" PRIu32 "; pass %s", command,
                          five_operators);

    for (const struct served *s = served; s < served + TUTTI_COUNT(served); s++) {
        if (s->command != command && command != HCCL_CMD_ALL)
            continue;
        const char *algorithm = strchr(config, '=') ? legacy_family(s, config) : config;
        if (!algorithm)
            return tutti_fail(
                HCCL_E_PARA,
                "the algConfig \"%s\" is none for %s; pass \"%slevel0:fullmesh\", say, "
                "or an algorithm's name, or \"\"",
                config, tutti_operators[s->op].name, s->legacy_name);

        tutti_mc2_entry *entry = &menu->entries[menu->count++];
        entry->op = s->op;
        copy_name(entry->config, config);
        copy_name(entry->algorithm, algorithm);
    }
    if (menu->count == 0)
        return tutti_fail(HCCL_E_NOT_SUPPORT, "no server runs opType %" PRIu32 "; pass %s", command,
                          five_operators);
    return TUTTI_OK;
}
