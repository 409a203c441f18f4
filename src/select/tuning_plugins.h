/* tuning_plugins.h - finding and loading tuners. Failures are quiet. */
#ifndef TUTTI_SELECT_TUNING_PLUGINS_H
#define TUTTI_SELECT_TUNING_PLUGINS_H

#include "base/module.h"
#include "base/settings.h"

#include <tutti/tuner.h>

#define TUTTI_TABLE_READER TUTTI_TUNER_PREFIX "table.so"

/* The message of a failure completes "FILE is not used: ...". */
tutti_status tutti_tuner_load(const char *file, const tutti_tuner **tuner);

tutti_status tutti_tuner_load_reader(const tutti_settings *settings, const tutti_tuner **reader);

/* Loads what HCCL_TUNER_PLUGIN names, and hashes its file. With none, they are NULL and 0. */
tutti_status tutti_tuner_load_users(const tutti_settings *settings, const tutti_tuner **tuner,
                                    uint64_t *fingerprint);

#endif
