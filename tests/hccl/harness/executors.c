#include "executors.h"

#include "random.h"

#include <stdio.h>
#include <stdlib.h>

static executor executors[4096];
static size_t executor_count;

static _Noreturn void bail_out(const char *problem, const char *subject)
{
    printf("Bail out! %s %s\n", problem, subject);
    exit(EXIT_FAILURE);
}

/* The longest match, since one operator's name may be part of another's. */
static const operation *operation_in(const char *name)
{
    const operation *found = NULL;

    for (const operation *op = operations; op < operations + OPERATION_COUNT; op++)
        if (strstr(name, op->name) && (!found || strlen(op->name) > strlen(found->name)))
            found = op;
    if (!found)
        bail_out("the table of operations has no entry for", name);
    return found;
}

void load_executors(void)
{
    static const char command[] = "\"${top_builddir:-.}/bin/tutti\" info --executors";
    FILE *list = popen(command, "r"); /* NOLINT(cert-env33-c): the command is fixed */
    char name[sizeof executors->name];

    if (!list)
        bail_out("cannot start", command);
    while (fgets(name, sizeof name, list)) {
        if (executor_count == LENGTH(executors))
            bail_out("there are too many lines from", command);
        name[strcspn(name, "\n")] = '\0';
        executor *added = &executors[executor_count++];
        memcpy(added->name, name, sizeof name);
        added->operation = operation_in(name);
        added->mem2mem = strstr(name, "Mem2Mem") != NULL;
    }
    if (pclose(list) != 0)
        bail_out("failed:", command);

    for (int i = 0; i < OPERATION_COUNT; i++) {
        const executor *first = NULL;
        if (!next_executor(&operations[i], &first))
            bail_out("there is no executor for", operations[i].name);
    }
}

bool next_executor(const operation *op, const executor **current)
{
    const executor *end = executors + executor_count;

    for (*current = *current ? *current + 1 : executors; *current < end; ++*current)
        if (!op || (*current)->operation == op)
            return true;
    return false;
}

const executor *draw_executor(uint64_t *dice, const operation *op)
{
    for (;;) {
        const executor *drawn = &executors[draw_below(dice, executor_count)];
        if (drawn->operation == op)
            return drawn;
    }
}

void force(const rank *self, const char *names)
{
    expect_success(tutti_comm_set_algorithm(self->comm, names));
}

void expect_executor(const rank *self, const char *name)
{
    const char *chosen = tutti_comm_last_algorithm(self->comm);

    if (strcmp(chosen, name) != 0)
        fail("the call chose \"%s\", not \"%s\"", chosen, name);
}
