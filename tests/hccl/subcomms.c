/* HcclCreateSubCommConfig. */
#include "harness/executors.h"
#include "harness/trial.h"

#include <stdio.h>

#define NO_MEMBER UINT64_C(0xFFFFFFFF)

enum { SIZE = 6 };

typedef struct team {
    uint64_t number;
    uint32_t size, members[SIZE];
} team;

static const team halves[] = {{1, 3, {4, 0, 2}}, {2, 3, {5, 3, 1}}};
static const team everyone = {3, SIZE, {5, 4, 3, 2, 1, 0}};

static HcclCommConfig plain_config(void)
{
    HcclCommConfig config;

    HcclCommConfigInit(&config);
    return config;
}

/* The caller as a rank of the team. It has no communicator if it is no member. */
static rank split_with(const rank *parent, team part, HcclCommConfig config)
{
    rank child = {0, (int)part.size, .stream = parent->stream, .common_dice = part.number};
    HcclComm handle = parent->comm;
    uint32_t id, size;

    while (child.id < child.size && part.members[child.id] != (uint32_t)parent->id)
        child.id++;
    if (child.id == child.size)
        return child;
    expect_success(HcclCreateSubCommConfig(&handle, part.size, part.members, part.number, child.id,
                                           &config, &child.comm));
    expect_success(HcclGetRankId(child.comm, &id));
    expect_success(HcclGetRankSize(child.comm, &size));
    expect(handle == parent->comm && id == (uint32_t)child.id && size == part.size);
    return child;
}

static rank split(const rank *parent, team part)
{
    return split_with(parent, part, plain_config());
}

static void use_and_destroy(rank *child)
{
    if (!child->comm)
        return;
    expect_working(child);
    run(child, call_with_blocks(&operations[ALL_REDUCE], child, 200 * KIB));
    expect_success(HcclCommDestroy(child->comm));
}

static void overlapping_teams(rank *self)
{
    const team pair = {10 + self->id / 2, 2, {self->id & ~1, self->id | 1}};
    const team alone = {20 + self->id, 1, {self->id}};
    rank teams[] = {split(self, halves[self->id % 2]), split(self, pair), split(self, everyone),
                    split(self, alone)};
    trial trials[LENGTH(teams)];

    for (int op = 0; op < OPERATION_COUNT; op++) {
        for (size_t i = 0; i < LENGTH(teams); i++)
            trials[i] =
                trial_start(&teams[i], call_with_blocks(&operations[op], &teams[i], 40 * KIB));
        run(self, call_with_blocks(&operations[op], self, KIB));
        finish_all(trials, LENGTH(trials));
    }
    for (size_t i = 0; i < LENGTH(teams); i++)
        use_and_destroy(&teams[i]);
}

static void expect_name(const rank *child, const char *parent, const char *suffix)
{
    char name[COMM_NAME_MAX_LENGTH], wanted[2 * COMM_NAME_MAX_LENGTH];

    snprintf(wanted, sizeof wanted, "%s%s", parent, suffix);
    expect_success(HcclGetCommName(child->comm, name));
    if (strcmp(name, wanted) != 0)
        fail("the name is \"%s\", not \"%s\"", name, wanted);
}

static void names(rank *self)
{
    char parent[COMM_NAME_MAX_LENGTH];
    HcclCommConfig config = plain_config();

    expect_success(HcclGetCommName(self->comm, parent));
    snprintf(config.hcclCommName, sizeof config.hcclCommName, "violas");
    rank plain = split(self, everyone), named = split_with(self, everyone, config);
    expect_name(&plain, parent, "_sub_3");
    expect_name(&named, "", "violas");
    use_and_destroy(&named);
    use_and_destroy(&plain);
}

static void name_in_use(rank *self)
{
    HcclCommConfig config = plain_config();
    team again = everyone;
    rank child = split(self, everyone);
    HcclComm twin = NULL;

    if (self->id == 0)
        expect_failure(HcclCreateSubCommConfig(&self->comm, again.size, again.members, again.number,
                                               child.id, &config, &twin),
                       HCCL_E_PARA, "_sub_3");
    expect(!twin);
    use_and_destroy(&child);
    child = split(self, everyone);
    use_and_destroy(&child);
}

/* The others stay out of the library until the members have finished. */
static void non_members(rank *self)
{
    HcclCommConfig config = plain_config();
    rank child = split(self, halves[0]);
    HcclComm kept = &config;

    use_and_destroy(&child);
    meet();
    expect_success(HcclCreateSubCommConfig(&self->comm, 3, NULL, NO_MEMBER, 0, &config, &kept));
    expect(kept == &config);
    expect_working(self);
}

static void split_again(rank *self)
{
    rank child = split(self, halves[self->id % 2]);
    rank grandchild = split(&child, (team){1, 2, {2, 0}});

    use_and_destroy(&grandchild);
    use_and_destroy(&child);
}

/* No rank waits for the others to destroy theirs. */
static void same_number_again(rank *self)
{
    for (int i = 0; i < 10; i++) {
        team part = i % 3 ? everyone : halves[i % 2];
        part.number = 7;
        rank child = split(self, part);
        use_and_destroy(&child);
    }
}

/* Rank 0 still has the first when the others make the second. */
static void same_number_while_a_peer_lags(rank *self)
{
    rank child = split(self, everyone);

    meet();
    if (self->id == 0)
        meet();
    expect_success(HcclCommDestroy(child.comm));
    child = split(self, everyone);
    if (self->id != 0)
        meet();
    use_and_destroy(&child);
}

static void same_number_for_both_halves(rank *self)
{
    team part = halves[self->id % 2];

    part.number = 7;
    rank child = split(self, part);
    meet();
    use_and_destroy(&child);
}

/* The others have queued their calls before it begins. */
static void late_member(rank *self)
{
    for (int late = 0; late < self->size; late++) {
        if (self->id == late)
            meet();
        rank child = split(self, everyone);
        trial t = trial_start(&child, call_with_blocks(&operations[ALL_TO_ALL], &child, 100 * KIB));
        if (self->id != late)
            meet();
        finish_all(&t, 1);
        expect_success(HcclCommDestroy(child.comm));
    }
}

/* The root destroys its communicator as soon as its message is out, which may be very soon. */
static void hasty_root(rank *self)
{
    if (self->id != 0)
        meet();
    rank child = split(self, (team){1, 2, {0, 1}});
    trial t = {0};

    if (child.comm)
        t = trial_start(&child, call_with_blocks(&operations[BROADCAST], &child, 4));
    if (self->id == 0)
        meet();
    if (child.comm)
        finish_all(&t, 1);
    expect_success(HcclCommDestroy(child.comm));
}

static void parent_destroyed_first(rank *self)
{
    self->comm = join(self, NULL);
    rank child = split(self, halves[self->id % 2]);

    expect_success(HcclCommDestroy(self->comm));
    meet();
    use_and_destroy(&child);
}

static void own_config(rank *self)
{
    HcclCommConfig config = plain_config();

    force(self, "HostAllReduceSoleNHR");
    snprintf(config.hcclAlgo, sizeof config.hcclAlgo, "HostAllReduceSoleRing");
    config.hcclBufferSize = 1;
    rank child = split_with(self, everyone, config);
    run(&child, call_with_blocks(&operations[ALL_REDUCE], &child, 300 * KIB));
    run(self, call_with_blocks(&operations[ALL_REDUCE], self, KIB));
    expect_executor(&child, "HostAllReduceSoleRing");
    expect_executor(self, "HostAllReduceSoleNHR");
    use_and_destroy(&child);
}

static void make_mistakes(HcclComm parent)
{
    HcclCommConfig config = plain_config(), blank = {0};
    HcclComm made = NULL, none = NULL;
    uint32_t good[] = {0, 1}, twice[] = {0, 0}, absent[] = {0, SIZE};

    expect_failure(HcclCreateSubCommConfig(NULL, 2, good, 1, 0, &config, &made), HCCL_E_PTR,
                   "comm");
    expect_failure(HcclCreateSubCommConfig(&none, 2, good, 1, 0, &config, &made), HCCL_E_PTR,
                   "comm");
    expect_failure(HcclCreateSubCommConfig(&parent, 2, good, 1, 0, NULL, &made), HCCL_E_PTR,
                   "config");
    expect_failure(HcclCreateSubCommConfig(&parent, 2, good, 1, 0, &config, NULL), HCCL_E_PTR,
                   "subComm");
    expect_failure(HcclCreateSubCommConfig(&parent, 2, good, 1, 0, &blank, &made), HCCL_E_PARA,
                   "HcclCommConfigInit");
    expect_failure(HcclCreateSubCommConfig(&parent, 2, NULL, 1, 0, &config, &made), HCCL_E_PARA,
                   "rankIds");
    expect_failure(HcclCreateSubCommConfig(&parent, 2, good, NO_MEMBER, 0, &config, &made),
                   HCCL_E_PARA, "subCommId");
    expect_failure(HcclCreateSubCommConfig(&parent, 0, good, 1, 0, &config, &made), HCCL_E_PARA,
                   "rankNum");
    expect_failure(HcclCreateSubCommConfig(&parent, SIZE + 1, good, 1, 0, &config, &made),
                   HCCL_E_PARA, "rankNum");
    expect_failure(HcclCreateSubCommConfig(&parent, 2, good, 1, 2, &config, &made), HCCL_E_PARA,
                   "subCommRankId");
    expect_failure(HcclCreateSubCommConfig(&parent, 2, good, 1, 1, &config, &made), HCCL_E_PARA,
                   "subCommRankId");
    expect_failure(HcclCreateSubCommConfig(&parent, 2, twice, 1, 0, &config, &made), HCCL_E_PARA,
                   "rankIds[1]");
    expect_failure(HcclCreateSubCommConfig(&parent, 2, absent, 1, 0, &config, &made), HCCL_E_PARA,
                   "rankIds[1]");
    snprintf(config.hcclAlgo, sizeof config.hcclAlgo, "spiral");
    expect_failure(HcclCreateSubCommConfig(&parent, 2, good, 1, 0, &config, &made), HCCL_E_PARA,
                   "spiral");
    expect(!made);
}

static void bad_arguments(rank *self)
{
    if (self->id == 0)
        make_mistakes(self->comm);
    rank child = split(self, (team){1, 2, {0, 1}});
    use_and_destroy(&child);
}

static void test_ranks(bool threads)
{
    static const struct {
        void (*body)(rank *self);
        const char *promise;
    } cases[] = {
        {overlapping_teams, "overlapping sub-communicators run every operator beside their parent"},
        {names, "the name is the parent's and the number, unless the config gives one"},
        {name_in_use, "a name that is in use is refused"},
        {non_members, "members wait for no other rank, whose call does nothing"},
        {split_again, "a sub-communicator can be split again"},
        {same_number_again, "a number is free again once its communicator is destroyed"},
        {same_number_while_a_peer_lags, "a number is free though a peer has yet to destroy"},
        {same_number_for_both_halves, "teams with no common member may share a number"},
        {late_member, "a member may come after the others have queued calls"},
        {hasty_root, "a late member gets what a hasty root has sent"},
        {own_config, "a sub-communicator has its own config"},
        {bad_arguments, "bad arguments are refused, and change nothing"},
    };

    for (size_t i = 0; i < LENGTH(cases); i++)
        test_job((job){cases[i].body, SIZE, .threads = threads}, "%s (%s)", cases[i].promise,
                 kind_of_ranks(threads));
    test_job((job){parent_destroyed_first, SIZE, threads, .bare = true},
             "a sub-communicator outlives its parent (%s)", kind_of_ranks(threads));
}

int main(void)
{
    test_ranks(false);
    test_ranks(true);
    return tap_done();
}
