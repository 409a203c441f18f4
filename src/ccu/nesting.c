/* nesting.c - the constructs that are open while a kernel is recorded. */
#include "ccu/recorder.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static tutti_ccu_line in_words(const tutti_ccu_construct *construct)
{
    static const char *const nouns[] = {
        [TUTTI_CCU_IN_IF] = "if",
        [TUTTI_CCU_IN_ELSE] = "else",
        [TUTTI_CCU_IN_WHILE] = "while",
        [TUTTI_CCU_IN_DO] = "do",
        [TUTTI_CCU_IN_SUBROUTINE] = "subroutine",
        [TUTTI_CCU_IN_LOOP] = "body of loop",
    };
    tutti_ccu_line line;

    if (construct->label)
        snprintf(line.text, sizeof line.text, "%s \"%s\"", nouns[construct->kind],
                 construct->label);
    else
        snprintf(line.text, sizeof line.text, "%s %" PRIu64, nouns[construct->kind],
                 construct->handle);
    return line;
}

/* The macros are handed labels, so these last as long as the recording. */
static const char *keep_label(tutti_ccu_recorder *r, const char *label)
{
    char *copy = strdup(label);

    if (copy && tutti_array_push(&r->labels, copy))
        return copy;
    free(copy);
    r->builder.is_out_of_memory = true;
    return "";
}

void tutti_ccu_open(tutti_ccu_recorder *r, tutti_ccu_construct construct)
{
    if (construct.label)
        construct.label = keep_label(r, construct.label);
    r->builder.is_out_of_memory |= !tutti_ccu_append(&r->constructs, construct);
}

tutti_ccu_construct *tutti_ccu_innermost(const tutti_ccu_recorder *r)
{
    return r->constructs.count ? &r->constructs.at[r->constructs.count - 1] : NULL;
}

static bool matches(const tutti_ccu_construct *open, const tutti_ccu_construct *wanted)
{
    if ((open->kind == TUTTI_CCU_IN_ELSE ? TUTTI_CCU_IN_IF : open->kind) != wanted->kind)
        return false;
    return wanted->label ? strcmp(open->label, wanted->label) == 0 : open->handle == wanted->handle;
}

tutti_ccu_construct *tutti_ccu_expect(tutti_ccu_recorder *r, tutti_ccu_construct wanted)
{
    size_t depth = r->constructs.count;

    while (depth && !matches(&r->constructs.at[depth - 1], &wanted))
        depth--;
    if (!depth)
        tutti_ccu_refuse(HCCL_E_NOT_FOUND, "no %s is open; begin it first", in_words(&wanted).text);
    else if (depth < r->constructs.count)
        tutti_ccu_refuse(HCCL_E_INTERNAL, "the %s is open inside the %s; end the inner one first",
                         in_words(tutti_ccu_innermost(r)).text, in_words(&wanted).text);
    else
        return tutti_ccu_innermost(r);
    return NULL;
}

const tutti_ccu_construct *tutti_ccu_close(tutti_ccu_recorder *r, tutti_ccu_construct wanted)
{
    const tutti_ccu_construct *closed = tutti_ccu_expect(r, wanted);

    r->constructs.count -= closed != NULL;
    return closed;
}

bool tutti_ccu_is_inside(const tutti_ccu_recorder *r, tutti_ccu_construct_kind kind)
{
    for (size_t i = 0; i < r->constructs.count; i++)
        if (r->constructs.at[i].kind == kind)
            return true;
    return false;
}

void tutti_ccu_end_pending_ifs(tutti_ccu_recorder *r)
{
    for (const tutti_ccu_construct *open;
         (open = tutti_ccu_innermost(r)) && open->is_body_done && open->kind != TUTTI_CCU_IN_DO;
         r->constructs.count--)
        tutti_ccu_end_if(&r->builder, open->opening);
}

tutti_status tutti_ccu_check_all_closed(tutti_ccu_recorder *r)
{
    tutti_ccu_end_pending_ifs(r);
    if (!r->constructs.count)
        return TUTTI_OK;
    return tutti_fail(HCCL_E_INTERNAL,
                      "the CCU kernel \"%s\" has returned inside the %s; end all that it begins",
                      r->kernel->name, in_words(tutti_ccu_innermost(r)).text);
}
