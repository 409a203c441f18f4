/* Ranks whose plugins or settings differ find that out when they make a communicator. */
#include "harness/executors.h"
#include "harness/trial.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIZE = 3 };

/* Rank 1 is the odd one out. NULL leaves the variable unset. */
typedef struct difference {
    const char *variable, *usual, *odd;
} difference;

static void set_variable(const rank *self)
{
    const difference *given = self->subject;
    const char *value = self->id == 1 ? given->odd : given->usual;

    if (value)
        setenv(given->variable, value, 1);
}

static void plugin_is_shared(rank *self)
{
    set_variable(self);
    self->comm = join(self, NULL);
    force(self, "guest");
    run(self, call_with_blocks(&operations[ALL_GATHER], self, KIB));
    expect(strstr(tutti_comm_last_algorithm(self->comm), "Guest"));
    expect_success(HcclCommDestroy(self->comm));
}

static void flawed_plugin_is_passed_over(rank *self)
{
    set_variable(self);
    self->comm = join(self, NULL);
    run(self, call_with_blocks(&operations[REDUCE_SCATTER], self, KIB));
    run(self, call_with_blocks(&operations[ALL_REDUCE], self, KIB));
    expect(find_logged("guest.so runs only if it is forced"));
    expect_success(HcclCommDestroy(self->comm));
}

static void plugin_is_dropped(rank *self)
{
    const difference *given = self->subject;
    const bool has_it = self->id == 1 ? given->odd : given->usual;
    const char *reason = self->id == 1 ? "rank 0 lacks it, or has another version"
                                       : "rank 1 lacks it, or has another version";

    set_variable(self);
    self->comm = join(self, NULL);
    expect_failure(tutti_comm_set_algorithm(self->comm, "guest"), HCCL_E_PARA,
                   has_it ? reason : "TUTTI_PLUGIN_PATH");
    expect_failure(tutti_comm_set_algorithm(self->comm, "HostAllGatherSoleGuest"), HCCL_E_PARA,
                   has_it ? reason : "TUTTI_PLUGIN_PATH");
    expect_working(self);
    expect_success(HcclCommDestroy(self->comm));
}

static void expect_no_communicator(const rank *self, const char *word)
{
    const HcclRootInfo info = share_root_info(self);
    HcclComm comm = NULL;

    expect_failure(HcclCommInitRootInfo(self->size, &info, self->id, &comm), HCCL_E_PARA, word);
    expect(!comm);
    meet();
}

static void dropped_plugin_is_forced(rank *self)
{
    set_variable(self);
    expect_no_communicator(self, "another version");
}

static void creation_fails(rank *self)
{
    const difference *given = self->subject;

    set_variable(self);
    expect_no_communicator(self, given->variable);
    unsetenv(given->variable);
    self->comm = join(self, NULL);
    expect_working(self);
    expect_success(HcclCommDestroy(self->comm));
}

static void creation_succeeds(rank *self)
{
    set_variable(self);
    self->comm = join(self, NULL);
    run(self, call_with_blocks(&operations[ALL_REDUCE], self, MIB));
    expect_working(self);
    expect_success(HcclCommDestroy(self->comm));
}

static job job_with(void (*body)(rank *self), const difference *given)
{
    return (job){body, SIZE, .bare = true, .subject = given};
}

static void test_plugins(void)
{
    static const char path[] = "TUTTI_PLUGIN_PATH";
    const char *build = getenv("top_builddir");
    char old[PATH_MAX], new[PATH_MAX], both[2 * PATH_MAX];

    snprintf(old, sizeof old, "%s/tests/hccl/old/.libs", build ? build : ".");
    snprintf(new, sizeof new, "%s/tests/hccl/new/.libs", build ? build : ".");
    snprintf(both, sizeof both, "%s:%s", old, new);
    const difference versions = {path, old, new};

    test_job(job_with(plugin_is_shared, &(difference){path, old, old}),
             "a plugin that all ranks have can be forced");
    test_job(job_with(plugin_is_shared, &(difference){path, new, new}), "so can its other version");
    test_job(job_with(flawed_plugin_is_passed_over, &(difference){path, old, old}),
             "an algorithm that would fail its check is not chosen, however cheap");
    test_job(job_with(plugin_is_dropped, &(difference){path, old, NULL}),
             "a plugin that one rank lacks is dropped on all");
    test_job(job_with(plugin_is_dropped, &(difference){path, NULL, old}),
             "a plugin that only one rank has is dropped");

    const difference hidden = {path, both, old};
    job spec = job_with(plugin_is_shared, &hidden);
    spec.logged = "old/.libs/guest.so hides";
    test_job(spec, "of two families with one name the first on the path counts, aloud");

    spec = job_with(plugin_is_dropped, &versions);
    spec.logged = "guest.so";
    test_job(spec, "a plugin that one rank has in another version is dropped on all, aloud");

    spec.body = dropped_plugin_is_forced;
    spec.setting.name = "HCCL_ALGO";
    spec.setting.value = "guest";
    test_job(spec, "creation says why HCCL_ALGO cannot have a dropped plugin");
}

int main(void)
{
    static const difference fatal[] = {
        {"HCCL_ALGO", "ring", "nhr"},
        {"HCCL_ALGO", NULL, "HostAllReduceSoleRing"},
        {"HCCL_DETERMINISTIC", "true", "strict"},
        {"HCCL_OP_EXPANSION_MODE", "HOST", "AIV"},
        {"HCCL_OP_EXPANSION_MODE", NULL, "HOST"},
    };
    static const difference harmless[] = {
        {"HCCL_ALGO", "ring", "RING"},
        {"HCCL_DETERMINISTIC", "false", "true"},
        {"HCCL_BUFFSIZE", NULL, "1"},
    };

    test_plugins();
    for (const difference *d = fatal; d < fatal + LENGTH(fatal); d++)
        test_job(job_with(creation_fails, d), "all ranks fail if one alone has %s=%s", d->variable,
                 d->odd);
    for (const difference *d = harmless; d < harmless + LENGTH(harmless); d++)
        test_job(job_with(creation_succeeds, d), "one rank alone may have %s=%s", d->variable,
                 d->odd);
    return tap_done();
}
