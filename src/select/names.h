/* names.h - what a word stands for: a family, a variant of one, a composition or an executor.
 *
 * A word that is none of these is a quiet HCCL_E_PARA, with the closest name, or with the reason
 * if its plugin was refused. Any thread may call these functions.
 */
#ifndef TUTTI_SELECT_NAMES_H
#define TUTTI_SELECT_NAMES_H

#include "select/reading.h"

tutti_status tutti_name_find(const tutti_registry *registry, const char *word, tutti_name *name);

/* Takes only a family, maybe with its variant. */
tutti_status tutti_slot_find(const tutti_registry *registry, const char *word, tutti_slot *slot);

#endif
