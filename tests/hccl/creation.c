/* What making a communicator refuses, and how it says so. */
#include "harness/trial.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct bad_setting {
    const char *name, *value;
} bad_setting;

static void expect_can_start_afresh(rank *self)
{
    unsetenv("HCCL_CONNECT_TIMEOUT");
    self->comm = join(self, NULL);
    expect_working(self);
    expect_success(HcclCommDestroy(self->comm));
}

static void bad_arguments(rank *self)
{
    const HcclRootInfo info = share_root_info(self);
    HcclComm comm = NULL;

    expect_failure(HcclGetRootInfo(NULL), HCCL_E_PTR, "rootInfo");
    expect_failure(HcclCommInitRootInfo(1, &info, 0, NULL), HCCL_E_PTR, "comm");
    expect_failure(HcclCommInitRootInfo(1, NULL, 0, &comm), HCCL_E_PTR, "rootInfo");
    expect_failure(HcclCommInitRootInfoConfig(1, &info, 0, NULL, &comm), HCCL_E_PTR, "config");
    expect_failure(HcclCommInitRootInfo(0, &info, 0, &comm), HCCL_E_PARA, "rank");
    expect_failure(HcclCommInitRootInfo(37, &info, 37, &comm), HCCL_E_PARA, "37");
    expect_failure(HcclCommInitRootInfo(1, &info, UINT32_MAX, &comm), HCCL_E_PARA, "rank");
    expect_failure(tutti_comm_init(NULL), HCCL_E_PTR, "comm");
    expect(comm == NULL);

    expect_success(HcclCommInitRootInfo(1, &info, 0, &comm));
    expect_success(HcclCommDestroy(comm));
}

static void bad_devices(rank *self)
{
    HcclComm comms[2] = {NULL, NULL};

    expect_failure(HcclCommInitAll(2, NULL, comms), HCCL_E_PTR, "devices");
    expect_failure(HcclCommInitAll(2, (int32_t[]){0, 1}, NULL), HCCL_E_PTR, "comms");
    expect_failure(HcclCommInitAll(0, (int32_t[]){0, 1}, comms), HCCL_E_PARA, "ndev");
    expect_failure(HcclCommInitAll(2, (int32_t[]){5, 5}, comms), HCCL_E_PARA, "5");
    expect_failure(HcclCommInitAll(2, (int32_t[]){0, -1}, comms), HCCL_E_PARA, "-1");
    expect_failure(HcclCommInitAll(2, (int32_t[]){0, 99}, comms), HCCL_E_PARA, "99");
    expect(comms[0] == NULL && comms[1] == NULL);
    expect_can_start_afresh(self);
}

static void expect_config_refused(const rank *self, const HcclCommConfig *config, const char *word)
{
    const HcclRootInfo info = share_root_info(self);
    HcclComm comm = NULL;

    expect_failure(HcclCommInitRootInfoConfig(1, &info, 0, config, &comm), HCCL_E_PARA, word);
    expect(comm == NULL);
}

static void bad_configs(rank *self)
{
    HcclCommConfig config = {.hcclBufferSize = 1};

    expect_config_refused(self, &config, "HcclCommConfigInit");

    HcclCommConfigInit(&config);
    config.hcclBufferSize = 0;
    expect_config_refused(self, &config, "hcclBufferSize");

    HcclCommConfigInit(&config);
    config.hcclDeterministic = 3;
    expect_config_refused(self, &config, "hcclDeterministic");

    HcclCommConfigInit(&config);
    config.aclGraphZeroCopyEnable = 2;
    expect_config_refused(self, &config, "aclGraphZeroCopyEnable");

    HcclCommConfigInit(&config);
    memset(config.hcclCommName, 'x', sizeof config.hcclCommName);
    expect_config_refused(self, &config, "hcclCommName has no end");

    HcclCommConfigInit(&config);
    memset(config.hcclAlgo, 'x', sizeof config.hcclAlgo);
    expect_config_refused(self, &config, "hcclAlgo has no end");

    HcclCommConfigInit(&config);
    snprintf(config.hcclAlgo, sizeof config.hcclAlgo, "spiral");
    expect_config_refused(self, &config, "spiral");
    expect_can_start_afresh(self);
}

static void malformed_setting(rank *self)
{
    const bad_setting *setting = self->subject;
    const HcclRootInfo info = share_root_info(self);
    HcclComm comm = NULL;

    setenv(setting->name, setting->value, 1);
    expect_failure(HcclCommInitRootInfo(1, &info, 0, &comm), HCCL_E_PARA, setting->name);
    expect(comm == NULL);
    unsetenv(setting->name);
    expect_can_start_afresh(self);
}

static void junk_root_info(rank *self)
{
    static const int fillings[] = {0, 'x', 0xff};
    HcclRootInfo info;
    HcclComm comm = NULL;

    for (size_t i = 0; i < LENGTH(fillings); i++) {
        memset(&info, fillings[i], sizeof info);
        expect_failure(HcclCommInitRootInfo(2, &info, 1, &comm), HCCL_E_PARA, "HcclGetRootInfo");
    }
    expect(comm == NULL);
    expect_can_start_afresh(self);
}

/* No rank gets a communicator, and at least one is told `word`. */
static void expect_meeting_fails(rank *self, uint32_t size, uint32_t id, const char *word)
{
    const HcclRootInfo info = share_root_info(self);
    HcclComm comm = NULL;
    uint64_t told[MOST_RANKS];

    expect(HcclCommInitRootInfo(size, &info, id, &comm) != HCCL_SUCCESS);
    expect(comm == NULL);
    doing("looking for \"%s\" in \"%s\"", word, tutti_last_error());
    exchange(self, strstr(tutti_last_error(), word) != NULL, told);
    expect(told[0] || told[1]);
    expect_can_start_afresh(self);
}

static void duplicate_rank(rank *self)
{
    expect_meeting_fails(self, 3, 1, "rank 1");
}

static void differing_sizes(rank *self)
{
    expect_meeting_fails(self, self->id == 0 ? 2 : 37, self->id, "37");
}

static void missing_rank(rank *self)
{
    const HcclRootInfo info = share_root_info(self);
    HcclComm comm = NULL;

    expect_failure(HcclCommInitRootInfo(2, &info, 0, &comm), HCCL_E_TIMEOUT, "rank 1");
    expect(strstr(tutti_last_error(), "HCCL_CONNECT_TIMEOUT"));
    expect(comm == NULL);
    expect_can_start_afresh(self);
}

static void launcher_without_job_id(rank *self)
{
    setenv("RANK", "0", 1);
    setenv("WORLD_SIZE", "2", 1);
    expect_failure(tutti_comm_init(&self->comm), HCCL_E_PARA, "tutti run");
    expect(self->comm == NULL);
}

int main(void)
{
    static const bad_setting settings[] = {
        {"HCCL_BUFFSIZE", "0"},
        {"HCCL_BUFFSIZE", "200M"},
        {"HCCL_EXEC_TIMEOUT", "-1"},
        {"HCCL_CONNECT_TIMEOUT", "soon"},
        {"HCCL_OP_EXPANSION_MODE", "GPU"},
        {"HCCL_ALGO", "spiral"},
        {"TUTTI_ISA", "mmx"},
        {"TUTTI_LOG", "loud"},
        {"TUTTI_TRANSPORTS", "pigeon"},
    };

    test_job((job){bad_arguments, 1, .bare = true}, "bad arguments leave the root info usable");
    test_job((job){bad_devices, 1, .bare = true}, "HcclCommInitAll refuses bad lists of devices");
    test_job((job){bad_configs, 1, .bare = true}, "a bad HcclCommConfig is refused");
    for (const bad_setting *s = settings; s < settings + LENGTH(settings); s++)
        test_job((job){malformed_setting, 1, .bare = true, .subject = s},
                 "%s=%s is refused by name", s->name, s->value);
    test_job((job){junk_root_info, 1, .bare = true}, "junk is not taken for root info");
    test_job((job){duplicate_rank, 2, .bare = true, .setting = {"HCCL_CONNECT_TIMEOUT", "2"}},
             "two processes cannot be the same rank");
    test_job((job){differing_sizes, 2, .bare = true, .setting = {"HCCL_CONNECT_TIMEOUT", "2"}},
             "ranks must agree on their number");
    test_job((job){missing_rank, 1, .bare = true, .setting = {"HCCL_CONNECT_TIMEOUT", "1"}},
             "a rank that does not come is named");
    test_job((job){launcher_without_job_id, 1, .bare = true},
             "tutti_comm_init refuses several ranks that it cannot find");
    return tap_done();
}
