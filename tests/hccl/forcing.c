/* Choosing an algorithm by name, and reading back what was chosen. */
#include "harness/executors.h"
#include "harness/trial.h"

#include <stdio.h>

typedef struct choice {
    const char *forced;
    const char *part; /* of the name of every executor that may then run */
} choice;

static const char *run_and_ask(rank *self, const operation *op)
{
    run(self, call_with_blocks(op, self, 4 * KIB));
    return tutti_comm_last_algorithm(self->comm);
}

static void expect_chosen(rank *self, const operation *op, const char *part)
{
    const char *chosen = run_and_ask(self, op);

    if (!strstr(chosen, part) || !strstr(chosen, op->name))
        fail("%s chose \"%s\", which is not \"%s\"", op->name, chosen, part);
}

static void expect_all_chosen(rank *self, const char *part)
{
    expect_chosen(self, &operations[ALL_REDUCE], part);
    expect_chosen(self, &operations[ALL_GATHER], part);
    expect_chosen(self, &operations[REDUCE_SCATTER], part);
}

static void by_call(rank *self)
{
    const choice *family = self->subject;

    force(self, family->forced);
    expect_all_chosen(self, family->part);
}

static void by_environment(rank *self)
{
    expect_all_chosen(self, ((const choice *)self->subject)->part);
}

static HcclCommConfig config_with(const char *algorithm)
{
    HcclCommConfig config;

    HcclCommConfigInit(&config);
    snprintf(config.hcclAlgo, sizeof config.hcclAlgo, "%s", algorithm);
    return config;
}

static void by_config(rank *self)
{
    const choice *family = self->subject;
    const HcclCommConfig config = config_with(family->forced);

    self->comm = join(self, &config);
    expect_all_chosen(self, family->part);
    expect_success(HcclCommDestroy(self->comm));
}

static void configs_differ(rank *self)
{
    const HcclCommConfig config = config_with(self->id == 2 ? "ring;allgather:nhr" : "ring");
    const HcclRootInfo info = share_root_info(self);
    HcclComm comm = NULL;

    expect_failure(HcclCommInitRootInfoConfig(self->size, &info, self->id, &config, &comm),
                   HCCL_E_PARA, "with \"ring\" and \"ring;allgather:nhr\" for AllGather");
    expect(!comm);
    meet();
}

static void by_all_three(rank *self)
{
    const HcclCommConfig config = config_with("nhr");

    self->comm = join(self, &config);
    expect_all_chosen(self, "NHR");
    force(self, "mesh");
    expect_all_chosen(self, "Mesh");
    expect_success(HcclCommDestroy(self->comm));
}

static void engine_by_config(rank *self)
{
    HcclCommConfig config;

    HcclCommConfigInit(&config);
    config.hcclOpExpansionMode = 1;
    self->comm = join(self, &config);
    expect_all_chosen(self, "Host");
    expect_success(HcclCommDestroy(self->comm));
}

static void automatic_choice_is_listed(rank *self)
{
    expect_executor(self, "");
    for (const operation *op = operations; op < operations + OPERATION_COUNT; op++) {
        const char *chosen = run_and_ask(self, op);
        int matches = 0;
        for (const executor *listed = NULL; next_executor(op, &listed);)
            matches += strcmp(listed->name, chosen) == 0;
        expect(matches == 1 ||
               strstr(chosen, "Sequence")); /* of which there are too many to list */
    }
}

static void executor_leaves_the_rest(rank *self)
{
    const operation *gather = &operations[ALL_GATHER], *reduce = &operations[ALL_REDUCE];
    const char *gather_choice = run_and_ask(self, gather);
    const char *reduce_choice = run_and_ask(self, reduce);

    for (const executor *forced = NULL; next_executor(reduce, &forced);) {
        force(self, forced->name);
        run_and_ask(self, reduce);
        expect_executor(self, forced->name);
        run_and_ask(self, gather);
        expect_executor(self, gather_choice);
        force(self, "");
        run_and_ask(self, reduce);
        expect_executor(self, reduce_choice);
    }
}

static void list_of_names(rank *self)
{
    force(self, "HostAllReduceSoleRing,AivAllGatherSoleNHR,HostReduceScatterSoleMeshMem2Mem");
    expect_chosen(self, &operations[ALL_REDUCE], "HostAllReduceSoleRing");
    expect_chosen(self, &operations[ALL_GATHER], "AivAllGatherSoleNHR");
    expect_chosen(self, &operations[REDUCE_SCATTER], "HostReduceScatterSoleMeshMem2Mem");
}

static void unknown_name(rank *self)
{
    force(self, "ring");
    expect_failure(tutti_comm_set_algorithm(self->comm, "spiral"), HCCL_E_PARA, "spiral");
    expect_failure(tutti_comm_set_algorithm(self->comm, "nhr,helix"), HCCL_E_PARA, "helix");
    expect_failure(tutti_comm_set_algorithm(self->comm, "HostAllReduceSoleRingX"), HCCL_E_PARA,
                   "HostAllReduceSoleRingX");
    expect_failure(tutti_comm_set_algorithm(self->comm, "%s%n"), HCCL_E_PARA, "%s%n");
    expect_failure(tutti_comm_set_algorithm(self->comm, NULL), HCCL_E_PTR, "NULL");
    expect_all_chosen(self, "Ring");
}

static void fallback_is_told(rank *self)
{
    force(self, "ring;allreduce:pairwise");
    expect_chosen(self, &operations[ALL_GATHER], "Ring");
    expect(!*tutti_comm_last_fallback(self->comm));
    expect_chosen(self, &operations[ALL_REDUCE], "Ring");
    expect(strstr(tutti_comm_last_fallback(self->comm), "no installed algorithm"));
    expect_failure(tutti_comm_set_algorithm(self->comm, "{"), HCCL_E_PARA, "column 1");
    expect(strstr(tutti_comm_last_fallback(self->comm), "no installed algorithm"));
}

int main(void)
{
    static const choice families[] = {{"ring", "Ring"},
                                      {"nhr", "NHR"},
                                      {"mesh", "Mesh"},
                                      {"Mesh1D", "Mesh"},
                                      {"level0:H-D_R;level1:H-D_R", "RHD"},
                                      {"ring;sole{nb}", "SoleNB"}};
    static const choice engines[] = {{"HOST", "Host"}, {"AIV", "Aiv"}};

    load_executors();
    for (const choice *c = families; c < families + LENGTH(families); c++) {
        test_job((job){by_call, 4, .subject = c}, "tutti_comm_set_algorithm forces %s", c->forced);
        test_job((job){by_environment, 4, .subject = c, .setting = {"HCCL_ALGO", c->forced}},
                 "HCCL_ALGO forces %s", c->forced);
        test_job((job){by_config, 4, .bare = true, .subject = c}, "hcclAlgo forces %s", c->forced);
    }
    for (const choice *c = engines; c < engines + LENGTH(engines); c++)
        test_job((job){by_environment, 2, .subject = c,
                       .setting = {"HCCL_OP_EXPANSION_MODE", c->forced}},
                 "HCCL_OP_EXPANSION_MODE forces %s", c->forced);
    test_job((job){by_all_three, 4, .bare = true, .setting = {"HCCL_ALGO", "ring"}},
             "hcclAlgo beats HCCL_ALGO, and tutti_comm_set_algorithm beats both");
    test_job((job){engine_by_config, 2, .bare = true, .setting = {"HCCL_OP_EXPANSION_MODE", "AIV"}},
             "hcclOpExpansionMode beats HCCL_OP_EXPANSION_MODE");
    test_job((job){automatic_choice_is_listed, .size = 3},
             "the automatic choice is one that tutti info lists");
    test_job((job){executor_leaves_the_rest, .size = 3},
             "an executor is forced only on its operator, and only until the next setting");
    test_job((job){list_of_names, .size = 3}, "names may be separated by commas");
    test_job((job){unknown_name, .size = 3}, "an unknown name is refused and changes nothing");
    test_job((job){configs_differ, 3, .bare = true},
             "all ranks are told if one has another hcclAlgo");
    test_job((job){fallback_is_told, .size = 3, .logged = "allreduce:pairwise was forced"},
             "the reason for a fallback can be read, even after a setting was refused");
    return tap_done();
}
