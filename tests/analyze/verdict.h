/* verdict.h - what the checker says of a family with one entry, on 1 to 12 ranks. */
#ifndef TESTS_ANALYZE_VERDICT_H
#define TESTS_ANALYZE_VERDICT_H

#include "../tap.h"
#include "analyze/check.h"
#include "select/family.h"

static inline tutti_verdict verdict_on(tutti_entry entry)
{
    static const int sizes[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
    const tutti_family family = {TUTTI_ALGORITHM_ABI, sizeof entry, "Planted", &entry, 1};
    const tutti_plugin *plugin;
    tutti_verdict verdict = {0};

    const tutti_status status = tutti_plugin_adopt(&family, "planted.so", &plugin);
    if (status == TUTTI_OK)
        tutti_check_algorithm(&plugin->algorithms.at[0], sizes, TUTTI_COUNT(sizes), &verdict);
    else
        tutti_failure_keep(&verdict.failure, status);
    return verdict;
}

static inline void is_caught(const char *fault, tutti_entry entry, const char *words)
{
    const tutti_verdict verdict = verdict_on(entry);
    tap_contains(verdict.failure.message, words, "%s is caught and located", fault);
}

#endif
