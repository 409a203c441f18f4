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

/* An algorithm's executors are listed together, and differ only in engine and data path. */
static bool share_algorithm(const executor *a, const executor *b)
{
    const char *first = strstr(a->name, a->operation->name);
    const char *second = strstr(b->name, b->operation->name);
    const size_t suffix = strlen("Mem2Mem"), length = strlen(first) - (a->mem2mem ? suffix : 0);

    return length == strlen(second) - (b->mem2mem ? suffix : 0) &&
           strncmp(first, second, length) == 0;
}

/* Each operator keeps its first. */
static bool is_left_out(const char *name, uint64_t line)
{
    const char *share = getenv("TUTTI_TEST_SHARE");
    const executor *first = NULL;

    return (mix(1, line) + strtoul(share ? share : "0", NULL, 10)) % shrinkage() != 0 &&
           next_executor(operation_in(name), &first);
}

void load_executors(void)
{
    static const char command[] = "HCCL_OP_EXPANSION_MODE=$TUTTI_TEST_MODE "
                                  "\"${top_builddir:-.}/bin/tutti\" info --executors";
    FILE *list = popen(command, "r"); /* NOLINT(cert-env33-c): the command is fixed */
    char name[sizeof executors->name];

    if (!list)
        bail_out("cannot start", command);
    for (uint64_t line = 0; fgets(name, sizeof name, list); line++) {
        if (executor_count == LENGTH(executors))
            bail_out("there are too many lines from", command);
        name[strcspn(name, "\n")] = '\0';
        if (is_left_out(name, line))
            continue;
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

static const executor *last_of_algorithm(const executor *member)
{
    while (member + 1 < executors + executor_count && share_algorithm(member, member + 1))
        member++;
    return member;
}

bool next_algorithm(uint64_t *dice, const operation *op, const executor **current)
{
    if (*current)
        *current = last_of_algorithm(*current);
    if (!next_executor(op, current))
        return false;
    *current += draw_below(dice, last_of_algorithm(*current) - *current + 1);
    return true;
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

void expect_executor_unless_declined(const rank *self, const char *name)
{
    char warning[sizeof executors->name + 32];

    if (strcmp(tutti_comm_last_algorithm(self->comm), name) == 0)
        return;
    snprintf(warning, sizeof warning, "%s was forced, but", name);
    if (!find_logged(warning) || find_logged(" is not used: "))
        expect_executor(self, name);
}
