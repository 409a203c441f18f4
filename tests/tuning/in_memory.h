/* in_memory.h - gives a text to the table's reader, which is linked in, as a job would. */
#ifndef TESTS_TUNING_IN_MEMORY_H
#define TESTS_TUNING_IN_MEMORY_H

#include "select/tuning_state.h"

#include <stdlib.h>
#include <string.h>

/* The table is called "input". The selector needs only its machine. */
static inline tutti_status open_text(const char *text, size_t bytes, tutti_selector *selector,
                                     tutti_tuning **tuning)
{
    const tutti_papers head = {.of[TUTTI_TABLE_TUNER] = {"input", (uint32_t)bytes}};
    tutti_papers *papers = calloc(1, tutti_papers_bytes(&head));
    if (!papers)
        abort();

    *papers = head;
    memcpy(papers->texts, text, bytes);
    const tutti_tuning_spec spec = {.tuners[TUTTI_TABLE_TUNER] = &tutti_tuner_plugin,
                                    .papers = papers,
                                    .local = "shm",
                                    .network = "tcp"};
    const tutti_status status = tutti_tuning_open(&spec, selector, tuning);
    free(papers);
    return status;
}

/* What the table names for a range of sizes, whether or not that is installed; or NULL. */
static inline const char *named_for(const tutti_tuning *tuning, tutti_operator op, uint64_t bytes,
                                    uint64_t most_bytes)
{
    const tutti_tuner_call call = {sizeof call, op, bytes, most_bytes, .widening = 1};
    return tutti_tuner_plugin.propose(tuning->seats[TUTTI_TABLE_TUNER].state, &call);
}

#endif
