/* What needs no RDMA device: doing without one, and bad settings. */
#include "support.h"

/* On a host that has devices, too. */
static void hide_devices(void)
{
    set("TUTTI_RDMA_DEVICE", "no_such_device");
}

static void fall_back(rank *self)
{
    hide_devices();
    take_own_host(self);
    for (int i = 0; i < 2; i++) {
        self->comm = join(self, NULL);
        expect_working(self);
        part(self);
    }
    expect(count_logged("") == 1 && count_logged("all ranks use tcp, and not verbs: rank 0") == 1);
}

static void stay_quiet(rank *self)
{
    const char *transports = self->subject;

    hide_devices();
    if (transports) {
        set("TUTTI_TRANSPORTS", transports);
        take_own_host(self);
    }
    self->comm = join(self, NULL);
    expect_working(self);
    part(self);
    expect(count_logged("") == 0);
}

static void demand_verbs(rank *self)
{
    hide_devices();
    take_own_host(self);
    set("TUTTI_TRANSPORTS", self->subject);
    expect_no_communicator(self, HCCL_E_NOT_SUPPORT, "cannot use verbs, as");
}

static void refuse_setting(rank *self)
{
    const char *const *setting = self->subject;
    HcclComm comm;

    set(setting[0], setting[1]);
    expect_failure(HcclCommInitAll(1, (int32_t[]){0}, &comm), HCCL_E_PARA, setting[0]);
}

static void refuse_config(rank *self)
{
    const HcclRootInfo info = share_root_info(self);
    HcclCommConfig config;
    HcclComm comm;

    HcclCommConfigInit(&config);
    config.hcclRdmaTrafficClass = 130;
    expect_failure(HcclCommInitRootInfoConfig(1, &info, 0, &config, &comm), HCCL_E_PARA,
                   "hcclRdmaTrafficClass");
    config.hcclRdmaTrafficClass = 252;
    config.hcclRdmaServiceLevel = 8;
    expect_failure(HcclCommInitRootInfoConfig(1, &info, 0, &config, &comm), HCCL_E_PARA,
                   "hcclRdmaServiceLevel");
}

int main(void)
{
    static const char *const bad[][2] = {
        {"HCCL_RDMA_TC", "130"},
        {"HCCL_RDMA_TC", "256"},
        {"HCCL_RDMA_SL", "8"},
        {"HCCL_RDMA_TIMEOUT", "32"},
        {"HCCL_RDMA_RETRY_CNT", "0"},
        {"HCCL_RDMA_RETRY_CNT", "8"},
        {"HCCL_RDMA_QPS_PER_CONNECTION", "33"},
        {"HCCL_MULTI_QP_THRESHOLD", "512K"},
        {"TUTTI_RDMA_GID_INDEX", "-1"},
        {"TUTTI_RDMA_DEVICE", "mlx5_0,mlx5_1"},
    };

    test_job((job){fall_back, 3, .bare = true}, "with no device, hosts use TCP and say why once");
    test_job((job){stay_quiet, 2, .bare = true}, "on one host nothing is said");
    test_job((job){stay_quiet, 2, .bare = true, .subject = "shm,tcp,verbs"},
             "nor if TCP is preferred");
    test_job((job){demand_verbs, 3, .bare = true, .subject = "verbs"},
             "if only verbs is allowed, all ranks fail");
    test_job((job){demand_verbs, 3, .bare = true, .subject = "shm,verbs"},
             "so they do if only verbs could join their hosts");
    for (size_t i = 0; i < LENGTH(bad); i++)
        test_job((job){refuse_setting, 1, .bare = true, .subject = bad[i]}, "%s=%s is refused",
                 bad[i][0], bad[i][1]);
    test_job((job){refuse_config, 1, .bare = true}, "so are bad RDMA fields of a config");
    return tap_done();
}
