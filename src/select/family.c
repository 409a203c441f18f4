#include "select/family.h"

#include "base/hash.h"
#include "base/module.h"
#include "select/offload.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_ENTRIES = 256, NONE = -1 };

/* What an entry of the first ABI holds. Later ones are longer. */
#define FIRST_ENTRY_BYTES (offsetof(tutti_entry, variant) + sizeof(const char *))

/* What a family gets for free, and from what. A row may build on those above it. */
static const struct derivation {
    tutti_operator op;
    int from, then;
} derivations[] = {
    {TUTTI_ALL_REDUCE, TUTTI_REDUCE_SCATTER, TUTTI_ALL_GATHER},
    {TUTTI_BROADCAST, TUTTI_SCATTER, TUTTI_ALL_GATHER},
    {TUTTI_REDUCE, TUTTI_REDUCE_SCATTER, TUTTI_GATHER},
    {TUTTI_ALL_GATHER_V, TUTTI_ALL_GATHER, NONE},
    {TUTTI_REDUCE_SCATTER_V, TUTTI_REDUCE_SCATTER, NONE},
    {TUTTI_ALL_TO_ALL, TUTTI_ALL_TO_ALL_V, NONE},
    {TUTTI_ALL_TO_ALL_VC, TUTTI_ALL_TO_ALL_V, NONE},
    {TUTTI_BARRIER, TUTTI_ALL_REDUCE, NONE},
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static tutti_plugin *loaded;

#define refuse(...) tutti_fail_quietly(HCCL_E_PARA, __VA_ARGS__)

static bool is_name(const char *text)
{
    const size_t length =
        strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_");
    return text[length] == '\0' && length <= TUTTI_NAME_LENGTH;
}

const tutti_algorithm *tutti_plugin_find(const tutti_plugin *plugin, int op, const char *variant)
{
    for (size_t i = 0; i < plugin->algorithms.count; i++) {
        const tutti_algorithm *algorithm = &plugin->algorithms.at[i];
        if ((int)algorithm->op == op && (!variant || strcasecmp(algorithm->variant, variant) == 0))
            return algorithm;
    }
    return NULL;
}

static tutti_status add_entry(tutti_plugin *plugin, const tutti_entry *entry, size_t number)
{
    const tutti_algorithm algorithm = {
        .family = plugin->name,
        .variant = entry->variant ? entry->variant : "",
        .op = entry->op,
        .expand = entry->expand,
        .then = entry->then,
        .strict = entry->strict,
        .hierarchical = entry->hierarchical,
    };

    if ((unsigned)entry->op >= TUTTI_OPERATORS || !entry->expand)
        return refuse("its entry %zu lacks an operator or an expand function; write it as "
                      "{.op = TUTTI_ALL_GATHER, .expand = all_gather}",
                      number);
    const tutti_traits *traits = &tutti_operators[entry->op];
    if (entry->then && (traits->input_per_rank || traits->output_per_rank))
        return refuse("its %s has a second half, which only AllReduce, Broadcast and Reduce can",
                      traits->name);
    if (!is_name(algorithm.variant))
        return refuse(
            "the variant of its entry %zu is not up to %d letters, digits and underscores", number,
            TUTTI_NAME_LENGTH);
    if (tutti_plugin_find(plugin, (int)entry->op, algorithm.variant))
        return refuse("it lists %s twice; give each a variant of its own", traits->name);
    return tutti_array_push(&plugin->algorithms, algorithm) ? TUTTI_OK
                                                            : tutti_fail_memory("a plugin");
}

static bool derive(tutti_plugin *plugin, const struct derivation *rule)
{
    if (tutti_plugin_find(plugin, (int)rule->op, NULL))
        return true;

    for (size_t i = 0, listed = plugin->algorithms.count; i < listed; i++) {
        tutti_algorithm algorithm = plugin->algorithms.at[i];
        if ((int)algorithm.op != rule->from)
            continue;
        if (rule->then != NONE) {
            const tutti_algorithm *then = tutti_plugin_find(plugin, rule->then, algorithm.variant);
            if (!then && !(then = tutti_plugin_find(plugin, rule->then, NULL)))
                continue;
            algorithm.then = then->expand;
        }
        algorithm.op = rule->op;
        if (!tutti_array_push(&plugin->algorithms, algorithm))
            return false;
    }
    return true;
}

/* CCU_MS reads peers' buffers too, but into its own, so it is not named Mem2Mem. */
tutti_executor tutti_executor_of(const tutti_algorithm *algorithm, tutti_mode engine, bool direct)
{
    static const char *const prefixes[] = {[TUTTI_MODE_HOST] = "Host",
                                           [TUTTI_MODE_AIV] = "Aiv",
                                           [TUTTI_MODE_AI_CPU] = "Aicpu",
                                           [TUTTI_MODE_CCU_MS] = "CcuMS",
                                           [TUTTI_MODE_CCU_SCHED] = "CcuSched"};
    tutti_executor executor = {algorithm, engine, .fused = engine == TUTTI_MODE_AIV,
                               .direct = direct};

    snprintf(executor.name, sizeof executor.name, "%s%s%s%s%s%s", prefixes[engine],
             tutti_operators[algorithm->op].name, algorithm->composition ? "" : "Sole",
             algorithm->family, algorithm->variant,
             direct && engine != TUTTI_MODE_CCU_MS ? "Mem2Mem" : "");
    executor.id = (uint32_t)(tutti_hash_text(TUTTI_HASH_START, executor.name) >> 8) & 0xffffff;
    return executor;
}

static bool add_for_path(tutti_plugin *plugin, const tutti_algorithm *algorithm, bool direct)
{
    return tutti_array_push(&plugin->executors,
                            tutti_executor_of(algorithm, TUTTI_MODE_HOST, direct)) &&
           tutti_array_push(&plugin->executors,
                            tutti_executor_of(algorithm, TUTTI_MODE_AIV, direct));
}

static bool add_executors(tutti_plugin *plugin, const tutti_algorithm *algorithm)
{
    return add_for_path(plugin, algorithm, false) &&
           (algorithm->op == TUTTI_BARRIER || add_for_path(plugin, algorithm, true));
}

static uint64_t hash_sample(uint64_t hash, const tutti_algorithm *algorithm, tutti_shape shape)
{
    tutti_script script;

    if (tutti_script_write(algorithm, &shape, &script) != TUTTI_OK)
        return hash;
    hash = tutti_hash(hash, script.verbs.at, script.verbs.count * sizeof *script.verbs.at);
    hash = tutti_hash(hash, script.sources.at, script.sources.count * sizeof *script.sources.at);
    tutti_script_free(&script);
    return hash;
}

/* Every process pays for this at its start, so what is installed gets only a glance. */
static uint64_t hash_samples(uint64_t hash, const tutti_algorithm *algorithm, bool is_guest)
{
    static const int sizes[] = {2, 3, 4, 5, 6, 7, 8, 12, 16, 32};
    const bool is_rooted = tutti_is_rooted(&tutti_operators[algorithm->op]);

    hash = tutti_hash(hash, &algorithm->strict, sizeof algorithm->strict);
    if (!is_guest)
        return hash_sample(hash, algorithm, (tutti_shape){.rank = 1, .size = 6});
    for (const int *size = sizes; size < sizes + TUTTI_COUNT(sizes); size++)
        for (int root = 0; root <= is_rooted * (*size - 1); root += *size - 1)
            for (int rank = 0; rank < *size; rank++)
                hash = hash_sample(hash, algorithm,
                                   (tutti_shape){.rank = rank, .size = *size, .root = root});
    return hash;
}

static uint64_t fingerprint_of(const tutti_plugin *plugin, size_t listed)
{
    uint64_t hash = TUTTI_HASH_START;
    tutti_failure users_latest; /* a sample may be declined, and that is no failure of theirs */

    tutti_failure_keep(&users_latest, TUTTI_OK);
    for (size_t i = 0; i < plugin->executors.count; i++)
        hash = tutti_hash_text(hash, plugin->executors.at[i].name);
    for (size_t i = 0; i < listed; i++)
        hash = hash_samples(hash, &plugin->algorithms.at[i], plugin->is_guest);
    (void)tutti_failure_raise(&users_latest);
    return hash;
}

static tutti_status read_family(tutti_plugin *plugin, const tutti_family *family)
{
    for (size_t i = 0; i < family->entry_count; i++) {
        tutti_entry entry = {0}; /* an older plugin's entries are shorter */
        memcpy(&entry, (const char *)family->entries + i * family->entry_bytes,
               family->entry_bytes);
        const tutti_status status = add_entry(plugin, &entry, i);
        if (status != TUTTI_OK)
            return status;
    }
    for (size_t i = 0; i < TUTTI_COUNT(derivations); i++)
        if (!derive(plugin, &derivations[i]))
            return tutti_fail_memory("a plugin");
    for (size_t i = 0; i < plugin->algorithms.count; i++)
        if (!add_executors(plugin, &plugin->algorithms.at[i]))
            return tutti_fail_memory("a plugin");
    plugin->fingerprint = fingerprint_of(plugin, family->entry_count);
    return TUTTI_OK;
}

static tutti_status check_descriptor(const tutti_family *family)
{
    if (family->abi > TUTTI_ALGORITHM_ABI)
        return refuse("it was built for plugin ABI %u, but this library knows only up to %d; "
                      "rebuild it against this Tutti, or upgrade Tutti",
                      family->abi, TUTTI_ALGORITHM_ABI);
    if (family->abi == 0 || family->entry_bytes < FIRST_ENTRY_BYTES ||
        family->entry_bytes > sizeof(tutti_entry) || !family->entries || family->entry_count == 0 ||
        family->entry_count > MOST_ENTRIES)
        return refuse("its descriptor is damaged; declare it with TUTTI_FAMILY and 1 to %d entries",
                      MOST_ENTRIES);
    if (!family->name || !*family->name || !is_name(family->name))
        return refuse("its family's name is not 1 to %d letters, digits and underscores",
                      TUTTI_NAME_LENGTH);
    return TUTTI_OK;
}

/* The caller holds the lock. */
static tutti_status adopt(const tutti_family *family, const char *file, const tutti_plugin **result)
{
    tutti_status status = check_descriptor(family);
    if (status != TUTTI_OK)
        return status;
    tutti_plugin *plugin = malloc(sizeof *plugin);
    if (!plugin)
        return tutti_fail_memory("a plugin");

    *plugin = (tutti_plugin){.name = family->name,
                             .file = strdup(file),
                             .is_guest = !tutti_module_is_installed(file),
                             .next = loaded};
    status = plugin->file ? read_family(plugin, family) : tutti_fail_memory("a plugin");
    if (status == TUTTI_OK) {
        *result = loaded = plugin;
        return TUTTI_OK;
    }
    free(plugin->executors.at);
    free(plugin->algorithms.at);
    free(plugin->file);
    free(plugin);
    return status;
}

tutti_status tutti_plugin_adopt(const tutti_family *family, const char *file,
                                const tutti_plugin **plugin)
{
    pthread_mutex_lock(&lock);
    const tutti_status status = adopt(family, file, plugin);
    pthread_mutex_unlock(&lock);
    return status;
}

bool tutti_plugin_publish(tutti_plugin *plugin)
{
    for (size_t i = 0; i < plugin->algorithms.count; i++)
        if (!add_executors(plugin, &plugin->algorithms.at[i]))
            return false;
    pthread_mutex_lock(&lock);
    plugin->next = loaded;
    loaded = plugin;
    pthread_mutex_unlock(&lock);
    return true;
}

static tutti_status find_or_load(const char *file, const tutti_plugin **plugin)
{
    for (*plugin = loaded; *plugin; *plugin = (*plugin)->next)
        if (strcmp((*plugin)->file, file) == 0)
            return TUTTI_OK;

    const void *family;
    const tutti_status status = tutti_module_load(file, "tutti_algorithm_family", &family);
    return status == TUTTI_OK ? adopt(family, file, plugin) : status;
}

tutti_status tutti_plugin_load(const char *file, const tutti_plugin **plugin)
{
    pthread_mutex_lock(&lock);
    const tutti_status status = find_or_load(file, plugin);
    pthread_mutex_unlock(&lock);
    return status;
}

typedef const char *namer(const tutti_executor *executor, uint32_t id);

static const char *own_name(const tutti_executor *executor, uint32_t id)
{
    return executor->id == id ? executor->name : NULL;
}

static const char *find_name(namer *name_of, uint32_t id)
{
    const char *name = NULL;

    pthread_mutex_lock(&lock);
    const tutti_plugin *plugin = loaded;
    pthread_mutex_unlock(&lock);

    for (; plugin; plugin = plugin->next)
        for (size_t i = 0; !name && i < plugin->executors.count; i++)
            name = name_of(&plugin->executors.at[i], id);
    return name;
}

const char *tutti_executor_name(uint32_t id)
{
    const char *name = find_name(own_name, id);

    return name ? name : find_name(tutti_offload_name, id);
}
