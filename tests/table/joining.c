/* HcclCommInitClusterInfo and its Config form. */
#include "../hccl/harness/job.h"
#include "draft.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *path_of(const rank *self)
{
    return ((const draft_file *)self->subject)->path;
}

static HcclComm join_table(const rank *self)
{
    HcclComm comm;

    expect_success(HcclCommInitClusterInfo(path_of(self), (uint32_t)self->id, &comm));
    return comm;
}

static void expect_sum(HcclComm comm, int32_t value, int32_t wanted)
{
    expect_success(
        HcclAllReduce(&value, &value, 1, HCCL_DATA_TYPE_INT32, HCCL_REDUCE_SUM, comm, 0));
    expect(value == wanted);
}

static void use_and_destroy(const rank *self, HcclComm comm, const char *wanted_name)
{
    char name[COMM_NAME_MAX_LENGTH];
    uint32_t id;

    expect_success(HcclGetRankId(comm, &id));
    expect_success(HcclGetCommName(comm, name));
    expect(id == (uint32_t)self->id && strcmp(name, wanted_name) == 0);
    expect_sum(comm, 1 << self->id, (1 << self->size) - 1);
    expect_success(HcclCommDestroy(comm));
}

static void join_twice(rank *self)
{
    for (int i = 0; i < 2; i++)
        use_and_destroy(self, join_table(self), "hccl_world_group");
}

static void name_communicators(rank *self)
{
    const uint32_t id = (uint32_t)self->id;
    HcclComm world, second;
    HcclCommConfig config;

    HcclCommConfigInit(&config);
    expect_success(HcclCommInitClusterInfoConfig(path_of(self), id, &config, &world));
    expect_failure(HcclCommInitClusterInfo(path_of(self), id, &second), HCCL_E_UNAVAIL,
                   "hccl_world_group");
    strcpy(config.hcclCommName, "second");
    expect_success(HcclCommInitClusterInfoConfig(path_of(self), id, &config, &second));
    use_and_destroy(self, second, "second");
    use_and_destroy(self, world, "hccl_world_group");
}

/* The host of the meeting comes last, so the others must not wait for it. */
static void join_in_group(rank *self)
{
    HcclComm comms[3];
    int32_t values[3] = {1, 20, 300};

    expect_success(HcclGroupStart());
    for (uint32_t i = 3; i-- > 0;)
        expect_success(HcclCommInitClusterInfo(path_of(self), i, &comms[i]));
    expect_success(HcclGroupEnd());

    expect_success(HcclGroupStart());
    for (int i = 0; i < 3; i++)
        expect_success(HcclAllReduce(&values[i], &values[i], 1, HCCL_DATA_TYPE_INT32,
                                     HCCL_REDUCE_SUM, comms[i], NULL));
    expect_success(HcclGroupEnd());
    for (int i = 0; i < 3; i++) {
        expect(values[i] == 321);
        expect_success(HcclCommDestroy(comms[i]));
    }
}

/* Rank 0 of each job waits while rank 1 of the other comes. */
static void run_two_jobs(rank *self)
{
    const int number = self->id / 2;
    char id[32];
    HcclComm comm;

    snprintf(id, sizeof id, "%s-%d", getenv("TUTTI_JOB_ID"), number);
    setenv("TUTTI_JOB_ID", id, 1);
    expect_success(HcclGroupStart());
    for (int turn = 0; turn < 4; turn++) {
        if (self->id == turn * 3 % 4)
            expect_success(HcclCommInitClusterInfo(path_of(self), (uint32_t)self->id % 2, &comm));
        meet();
    }
    expect_success(HcclGroupEnd());
    expect_sum(comm, 1 << self->id, 3 << 2 * number);
    expect_success(HcclCommDestroy(comm));
}

static void hold_different_tables(rank *self)
{
    const draft_file other = draft_write((draft){"1.2", "aa", .pods = "pp"});
    const draft_file longer = draft_write((draft){"1.2", "aaa", .pods = "ppp"});
    HcclComm comm;

    expect_failure(
        HcclCommInitClusterInfo(self->id ? other.path : longer.path, (uint32_t)self->id, &comm),
        HCCL_E_PARA, "table");
}

static void wait_alone(rank *self)
{
    HcclComm comm;

    setenv("HCCL_CONNECT_TIMEOUT", "0.01", 1);
    expect_failure(HcclCommInitClusterInfo(path_of(self), 0, &comm), HCCL_E_TIMEOUT,
                   "same rank table");
}

static void refuse_arguments(rank *self)
{
    const draft_file nowhere = draft_write((draft){"1.0", "ab", .address = "none"});
    const draft_file large = draft_write((draft){"1.0", .hosts = "a"});
    const char *path = path_of(self);
    HcclCommConfig blank = {0};
    HcclComm comm;

    expect_failure(HcclCommInitClusterInfo(NULL, 0, &comm), HCCL_E_PTR, "clusterInfo");
    expect_failure(HcclCommInitClusterInfo(path, 0, NULL), HCCL_E_PTR, "comm");
    expect_failure(HcclCommInitClusterInfoConfig(path, 0, NULL, &comm), HCCL_E_PTR, "config");
    expect_failure(HcclCommInitClusterInfoConfig(path, 0, &blank, &comm), HCCL_E_PARA, "config");
    expect_failure(HcclCommInitClusterInfo(path, 2, &comm), HCCL_E_PARA, "must be 0 to 1");
    expect_failure(HcclCommInitClusterInfo("/no/such", 0, &comm), HCCL_E_PARA, "/no/such cannot");
    expect_failure(HcclCommInitClusterInfo("/", 0, &comm), HCCL_E_PARA, "folder");
    expect_failure(HcclCommInitClusterInfo("/dev/zero", 0, &comm), HCCL_E_PARA, "device");
    expect_failure(HcclCommInitClusterInfo(nowhere.path, 1, &comm), HCCL_E_PARA, "\"none\"");
    expect(ftruncate(large.fd, 64 * MIB + 1) == 0);
    expect_failure(HcclCommInitClusterInfo(large.path, 0, &comm), HCCL_E_PARA, "at most 64 MiB");
}

static void set_status(const draft_file *file, const char *status)
{
    char text[200];
    const int bytes = snprintf(text, sizeof text,
                               "{\"version\": 1, \"server_list\": [{\"server_id\": 0, \"device\": "
                               "[{\"rank_id\": 0, \"device_id\": 0}]}], \"status\": %-20s}",
                               status);

    expect(pwrite(file->fd, text, (size_t)bytes, 0) == bytes && ftruncate(file->fd, bytes) == 0);
}

static void await_completion(rank *self)
{
    if (self->id == 0) {
        set_status(self->subject, "\"initializing\"");
        expect_success(HcclCommDestroy(join_table(self)));
        return;
    }
    while (!find_logged("waiting for that"))
        usleep(1000);
    set_status(self->subject, "\"completed\"");
}

static void await_in_vain(rank *self)
{
    HcclComm comm;

    set_status(self->subject, "\"initializing\"");
    setenv("HCCL_CONNECT_TIMEOUT", "0.01", 1);
    expect_failure(HcclCommInitClusterInfo(path_of(self), 0, &comm), HCCL_E_TIMEOUT,
                   "status is \"initializing\"");
}

static void test(draft table, job spec, const char *promise)
{
    static char id[16];

    table.port = draft_reserve_port();
    const draft_file file = draft_write(table);
    snprintf(id, sizeof id, "%d", table.port);
    spec.size = spec.size ? spec.size : (int)strlen(table.hosts);
    spec.bare = true;
    spec.subject = &file;
    spec.setting.name = "TUTTI_JOB_ID";
    spec.setting.value = id;
    test_job(spec, "%s (version %s, hosts %s, %s)", promise, table.version, table.hosts,
             kind_of_ranks(spec.threads));
    close(file.fd);
}

int main(void)
{
    static const draft tables[] = {
        {"1.0", "aaa", .address = "a placeholder"},
        {"1.2", "aaa", .pods = "ppp", .address = "0.0.0.0"},
        {"2.0", "aaa", .address = ""},
        {"1.0", .hosts = "aab"},
        {"1.2", "abc", .pods = "ppq"},
        {"2.0", .hosts = "bab"},
    };
    const draft pair = {"1.0", .hosts = "aa"};

    for (const draft *t = tables; t < tables + LENGTH(tables); t++) {
        test(*t, (job){join_twice, .threads = false}, "a table starts a job, and again");
        test(*t, (job){join_twice, .threads = true}, "a table starts a job, and again");
        test(*t, (job){join_in_group, .size = 1}, "one thread joins as all ranks in a group");
    }
    test(pair, (job){name_communicators, .threads = false}, "each name can be used once");
    test(pair, (job){name_communicators, .threads = true}, "each name can be used once");
    test(pair, (job){run_two_jobs, .size = 4}, "two jobs with one table do not mix");
    test(pair, (job){hold_different_tables, .size = 2}, "ranks with different tables are told so");
    test(pair, (job){wait_alone, .size = 1}, "a rank that waits in vain is told to compare tables");
    test(pair, (job){refuse_arguments, .size = 1}, "bad arguments and files are refused");
    test(pair, (job){await_completion, .size = 2}, "an initializing table is waited for");
    test(pair, (job){await_in_vain, .size = 1}, "but not for ever");
    return tap_done();
}
