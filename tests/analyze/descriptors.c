/* What a family's descriptor must be like, and what follows from a sound one. */
#include "../tap.h"
#include "select/family.h"

#include <string.h>

static void idle(tutti_schedule *s, const tutti_shape *shape)
{
    (void)shape;
    tutti_step(s);
}

static void busy(tutti_schedule *s, const tutti_shape *shape)
{
    tutti_send(s, shape->rank + 1, tutti_input(0));
}

static const tutti_entry halves[] = {{TUTTI_REDUCE_SCATTER, .expand = idle, .strict = true},
                                     {TUTTI_ALL_GATHER, .expand = busy}};
static const tutti_family sound = {TUTTI_ALGORITHM_ABI, sizeof *halves, "Sound", halves, 2};

static const tutti_plugin *adopt(tutti_family family)
{
    const tutti_plugin *plugin;
    return tutti_plugin_adopt(&family, "planted.so", &plugin) == TUTTI_OK ? plugin : NULL;
}

static void is_refused(const char *what, tutti_family family, const char *words)
{
    tap_contains(adopt(family) ? "it is accepted" : tutti_error_message(), words, "%s is refused",
                 what);
}

static tutti_family with_name(const char *name)
{
    return (tutti_family){sound.abi, sound.entry_bytes, name, halves, 2};
}

static tutti_family with_layout(uint32_t abi, size_t bytes, const tutti_entry *entries,
                                size_t count)
{
    return (tutti_family){abi, (uint32_t)bytes, sound.name, entries, count};
}

static void is_refused_second(const char *what, tutti_entry entry, const char *words)
{
    const tutti_entry entries[] = {{TUTTI_GATHER, .expand = idle, .variant = "First"}, entry};
    is_refused(what, with_layout(sound.abi, sizeof entry, entries, 2), words);
}

/* Its entries end before `hierarchical`, so what follows one must not be taken for that. */
static void test_first_abi(void)
{
    const struct {
        tutti_operator op;
        bool strict;
        tutti_expand *expand, *then;
        const char *variant;
    } entries[] = {{TUTTI_GATHER, .expand = idle}, {TUTTI_ALL_GATHER, .expand = busy}};
    const tutti_plugin *plugin = adopt(with_layout(1, sizeof *entries, (const void *)entries, 2));

    tap_ok(plugin && !plugin->algorithms.at[0].hierarchical &&
               plugin->algorithms.at[1].expand == busy,
           "a plugin of ABI 1 is read as it was built");
}

static void test_refusals(void)
{
    const uint32_t abi = sound.abi;
    const size_t bytes = sound.entry_bytes;

    is_refused("a newer ABI", with_layout(abi + 1, bytes + 8, halves, 2), "or upgrade Tutti");
    is_refused("ABI 0", with_layout(0, bytes, halves, 2), "damaged");
    is_refused("an entry too long for its ABI", with_layout(abi, bytes + 8, halves, 1), "damaged");
    is_refused("an entry too short for any", with_layout(abi, 12, halves, 1), "damaged");
    is_refused("a null list", with_layout(abi, bytes, NULL, 2), "damaged");
    is_refused("an empty list", with_layout(abi, bytes, halves, 0), "damaged");
    is_refused("an endless list", with_layout(abi, bytes, halves, 257), "damaged");

    is_refused("a null name", with_name(NULL), "name is not 1 to 24");
    is_refused("an empty name", with_name(""), "name is not 1 to 24");
    is_refused("a name with a space", with_name("My Ring"), "name is not 1 to 24");
    is_refused("a name of 25 letters", with_name("abcdefghijklmnopqrstuvwxy"), "name is not");
    tap_ok(adopt(with_name("abcdefghijklmnopqrstuv_9")), "one of 24 is not");

    is_refused_second("an unknown operator", (tutti_entry){(tutti_operator)99, .expand = idle},
                      "entry 1 lacks an operator");
    is_refused_second("an entry with no function", (tutti_entry){.op = TUTTI_SCATTER},
                      "entry 1 lacks an operator or an expand function");
    is_refused_second("a Scatter in two halves",
                      (tutti_entry){TUTTI_SCATTER, .expand = idle, .then = idle},
                      "its Scatter has a second half");
    is_refused_second("a variant with a dash",
                      (tutti_entry){TUTTI_SCATTER, .expand = idle, .variant = "a-b"},
                      "the variant of its entry 1");
    is_refused_second("a variant that differs only in case",
                      (tutti_entry){TUTTI_GATHER, .expand = idle, .variant = "FIRST"},
                      "lists Gather twice");
}

static const tutti_algorithm *find(const tutti_plugin *plugin, tutti_operator op)
{
    for (size_t i = 0; i < plugin->algorithms.count; i++)
        if (plugin->algorithms.at[i].op == op)
            return &plugin->algorithms.at[i];
    return NULL;
}

static void test_derivation(const tutti_plugin *plugin)
{
    const tutti_algorithm *all_reduce = find(plugin, TUTTI_ALL_REDUCE);
    const tutti_entry others[] = {halves[0], {TUTTI_ALL_GATHER, .expand = idle}};

    tap_ok(all_reduce && all_reduce->expand == idle && all_reduce->then == busy &&
               all_reduce->strict,
           "AllReduce follows from its halves, and is as strict as the first");
    tap_ok(find(plugin, TUTTI_BARRIER) && find(plugin, TUTTI_ALL_GATHER_V) &&
               find(plugin, TUTTI_REDUCE_SCATTER_V),
           "so do Barrier and the V forms");
    tap_ok(!find(plugin, TUTTI_BROADCAST) && !find(plugin, TUTTI_REDUCE),
           "nothing follows from one half");
    tap_ok(adopt(sound)->fingerprint == plugin->fingerprint, "equal families have one fingerprint");
    tap_ok(adopt(with_layout(sound.abi, sound.entry_bytes, others, 2))->fingerprint !=
               plugin->fingerprint,
           "another schedule changes it");
}

int main(void)
{
    const tutti_plugin *plugin = adopt(sound);

    if (tap_ok(plugin, "a sound family is accepted"))
        test_derivation(plugin);
    test_first_abi();
    test_refusals();
    return tap_done();
}
