#include "select/registry.h"

#include "base/module.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static tutti_status add_refusal(tutti_registry *registry, const char *name, size_t name_length,
                                const char *reason)
{
    const tutti_refusal refusal = {strndup(name, name_length), strdup(reason)};

    if (refusal.name && refusal.reason && tutti_array_push(&registry->refusals, refusal))
        return TUTTI_OK;
    free(refusal.name);
    free(refusal.reason);
    return tutti_fail_memory("the list of plugins");
}

static tutti_status refuse(tutti_registry *registry, const char *name, size_t name_length,
                           const char *file, const char *reason)
{
    char sentence[TUTTI_MESSAGE_BYTES];

    snprintf(sentence, sizeof sentence, "%.500s is not used: %.500s", file, reason);
    tutti_warn_once("%s", sentence);
    return add_refusal(registry, name, name_length, sentence);
}

/* To replace what is installed is a use. Two guests of one name are a copy that was not renamed. */
static void note_hidden(const tutti_plugin *hidden, const tutti_plugin *first)
{
    char text[TUTTI_MESSAGE_BYTES];

    snprintf(text, sizeof text, "%.400s hides %.400s, whose family is also named %s", first->file,
             hidden->file, hidden->name);
    if (hidden->is_guest && hidden != first)
        tutti_warn_once("%s", text);
    else
        tutti_log(TUTTI_LOG_INFO, "%s", text);
}

static tutti_status insert(tutti_registry *registry, const tutti_plugin *plugin)
{
    size_t place = 0;

    for (size_t i = 0; i < registry->plugins.count; i++) {
        const int order = strcasecmp(registry->plugins.at[i]->name, plugin->name);
        if (order == 0) {
            note_hidden(plugin, registry->plugins.at[i]);
            return TUTTI_OK;
        }
        place += order < 0;
    }
    if (registry->plugins.count == TUTTI_MOST_FAMILIES)
        return refuse(registry, plugin->name, SIZE_MAX, plugin->file,
                      "128 families are loaded already; shorten TUTTI_PLUGIN_PATH");
    if (!tutti_array_push(&registry->plugins, plugin))
        return tutti_fail_memory("the list of plugins");

    for (size_t i = registry->plugins.count - 1; i > place; i--)
        registry->plugins.at[i] = registry->plugins.at[i - 1];
    registry->plugins.at[place] = plugin;
    return TUTTI_OK;
}

static tutti_status add_file(tutti_registry *registry, const char *file)
{
    const char *name = tutti_file_name(file);
    const tutti_plugin *plugin;

    if (!tutti_module_is_family(file))
        return TUTTI_OK;
    if (tutti_plugin_load(file, &plugin) == TUTTI_OK)
        return insert(registry, plugin);
    return refuse(registry, name, strlen(name) - strlen(".so"), file, tutti_error_message());
}

tutti_status tutti_registry_open(tutti_registry *registry, const char *search_path)
{
    tutti_files files;
    tutti_status status = tutti_modules_list(search_path, &files);

    *registry = (tutti_registry){0};
    for (size_t i = 0; status == TUTTI_OK && i < files.count; i++)
        status = add_file(registry, files.at[i]);
    tutti_files_free(&files);
    return status;
}

tutti_status tutti_registry_copy(tutti_registry *copy, const tutti_registry *registry)
{
    tutti_status status = TUTTI_OK;

    *copy = (tutti_registry){0};
    for (size_t i = 0; status == TUTTI_OK && i < registry->plugins.count; i++)
        status = insert(copy, registry->plugins.at[i]);
    for (size_t i = 0; status == TUTTI_OK && i < registry->refusals.count; i++)
        status = add_refusal(copy, registry->refusals.at[i].name, SIZE_MAX,
                             registry->refusals.at[i].reason);
    return status;
}

void tutti_registry_close(tutti_registry *registry)
{
    for (size_t i = 0; i < registry->refusals.count; i++) {
        free(registry->refusals.at[i].name);
        free(registry->refusals.at[i].reason);
    }
    free(registry->refusals.at);
    free((void *)registry->plugins.at);
    *registry = (tutti_registry){0};
}

tutti_status tutti_registry_refuse(tutti_registry *registry, size_t index, const char *reason)
{
    const tutti_plugin *plugin = registry->plugins.at[index];

    registry->plugins.count--;
    for (size_t i = index; i < registry->plugins.count; i++)
        registry->plugins.at[i] = registry->plugins.at[i + 1];
    return refuse(registry, plugin->name, SIZE_MAX, plugin->file, reason);
}
