#include "select/tuning_plugins.h"

#include "base/file.h"
#include "base/hash.h"

#include <stdio.h>
#include <stdlib.h>

tutti_status tutti_tuner_load(const char *file, const tutti_tuner **tuner)
{
    const void *descriptor;
    const tutti_status status = tutti_module_load(file, "tutti_tuner_plugin", &descriptor);
    if (status != TUTTI_OK)
        return status;

    const tutti_tuner *found = descriptor;
    if (found->abi > TUTTI_TUNER_ABI)
        return tutti_fail_quietly(HCCL_E_PARA,
                                  "it was built for tuner ABI %u, but this library knows only up "
                                  "to %d; rebuild it against this Tutti, or upgrade Tutti",
                                  found->abi, TUTTI_TUNER_ABI);
    if (found->abi == 0 || found->struct_bytes != sizeof *found)
        return tutti_fail_quietly(HCCL_E_PARA,
                                  "its descriptor is damaged; declare it with TUTTI_TUNER");
    *tuner = found;
    return TUTTI_OK;
}

tutti_status tutti_tuner_load_reader(const tutti_settings *settings, const tutti_tuner **reader)
{
    char file[PATH_MAX];

    if (!tutti_module_find(settings->plugin_path, TUTTI_TABLE_READER, file))
        return tutti_fail_quietly(HCCL_E_NOT_FOUND, "%s is missing; install Tutti again",
                                  TUTTI_TABLE_READER);
    const tutti_status status = tutti_tuner_load(file, reader);
    if (status == TUTTI_OK)
        return TUTTI_OK;
    return tutti_fail_quietly(status, "%.400s is not used: %s", file, tutti_error_message());
}

/* A word with no slash is a file where plugins are, NAME for tuner-NAME.so, or a file here. */
static void locate(const char *search_path, const char *word, char file[PATH_MAX])
{
    char name[NAME_MAX + 1];

    snprintf(name, sizeof name, TUTTI_TUNER_PREFIX "%s.so", word);
    if (strchr(word, '/'))
        snprintf(file, PATH_MAX, "%s", word);
    else if (!tutti_module_find(search_path, word, file) &&
             !tutti_module_find(search_path, name, file))
        snprintf(file, PATH_MAX, "./%s", word);
}

/* A tuner is free to do anything, so only the same bytes are sure to do the same. */
static tutti_status hash_file(const char *file, uint64_t *hash)
{
    static const tutti_file_kind kind = {"tuner", "every rank", .most_mib = 256};
    char *text;
    size_t bytes;
    const tutti_status status = tutti_file_read(&kind, file, &text, &bytes);
    if (status != TUTTI_OK)
        return status;

    *hash = tutti_hash(TUTTI_HASH_START, text, bytes);
    free(text);
    return TUTTI_OK;
}

tutti_status tutti_tuner_load_users(const tutti_settings *settings, const tutti_tuner **tuner,
                                    uint64_t *fingerprint)
{
    const tutti_tuner *found = NULL;
    char file[PATH_MAX];

    *tuner = NULL;
    *fingerprint = 0;
    if (!*settings->tuner_plugin || strcasecmp(settings->tuner_plugin, "none") == 0)
        return TUTTI_OK;

    locate(settings->plugin_path, settings->tuner_plugin, file);
    tutti_status status = tutti_tuner_load(file, &found);
    if (status == TUTTI_OK)
        status = hash_file(file, fingerprint);
    if (status != TUTTI_OK)
        return tutti_fail_quietly(status, "HCCL_TUNER_PLUGIN %.400s is not used: %s", file,
                                  tutti_error_message());
    *tuner = found;
    return TUTTI_OK;
}
