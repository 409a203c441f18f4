/* The task cache. */
#include "queues.h"

typedef struct operands {
    int32_t input[2], output[2];
} operands;

typedef struct ranges {
    void *starts[2];
    uint64_t bytes[2];
} ranges;

static ranges ranges_of(operands *o)
{
    return (ranges){{o->input, o->output}, {sizeof o->input, sizeof o->output}};
}

static bool is_hit(const char *tag)
{
    bool answer;
    MUST(HcommAicpuTsTaskCacheLookup(tag, &answer));
    return answer;
}

static void start(const char *tag, operands *o)
{
    ranges r = ranges_of(o);

    MUST(is_hit(tag));
    MUST(HcommAicpuTsTaskCacheStart(tag, r.starts, r.bytes, 2));
}

static int32_t execute(const char *tag, operands *o)
{
    ranges r = ranges_of(o);
    return HcommAicpuTsTaskCacheExecute(tag, r.starts, r.bytes, 2);
}

/* `runs` begins where a range ends, and so lies in none. */
static struct {
    operands first;
    int32_t runs, staging;
} memory = {.first.input = {1, 2}};

/* output[0] = input[1] + 1, by way of two threads and a buffer that stays. */
static void unfold(ThreadHandle lead, ThreadHandle helper, operands *o)
{
    MUST(HcommThreadNotifyWaitOnThread(lead, 0, PATIENCE));
    MUST(HcommLocalCopyOnThread(lead, &o->output[0], &memory.staging, sizeof(int32_t)));
    MUST(add_one(lead, &o->output[0]));
    MUST(add_one(lead, &memory.runs));
    MUST(HcommLocalCopyOnThread(helper, &memory.staging, &o->input[1], sizeof(int32_t)));
    MUST(HcommThreadNotifyRecordOnThread(helper, lead, 0));
}

static void test_replay(ThreadHandle lead, ThreadHandle helper)
{
    operands second = {.input = {10, 20}};

    start("op", &memory.first);
    unfold(lead, helper, &memory.first);
    MUST(HcommAicpuTsTaskCacheEnd("op"));
    tap_ok(join(lead) == 0 && memory.first.output[0] == 3, "tasks run while they are recorded");

    tap_ok(is_hit("op"), "their tag is then a hit");
    MUST(execute("op", &second));
    MUST(join(lead));
    tap_ok(second.output[0] == 21 && second.output[1] == 0 && memory.first.output[0] == 3,
           "executing moves the addresses that lay in a range");
    tap_ok(memory.runs == 2 && memory.staging == 20, "and leaves the others");
}

static void test_order_of_calls(void)
{
    operands o = {0};
    ranges r = ranges_of(&o);

    tap_fails(execute("op", &o), HCCL_E_PARA, "CacheLookup", "each Execute needs a Lookup");
    MUST(!is_hit("op"));
    tap_fails(HcommAicpuTsTaskCacheStart("op", r.starts, r.bytes, 2), HCCL_E_PARA, "CacheExecute",
              "a hit is not recorded again");
    tap_fails(execute("other", &o), HCCL_E_PARA, "another tag", "the Lookup fixes the tag");
    tap_fails(HcommAicpuTsTaskCacheExecute("op", r.starts, r.bytes, 1), HCCL_E_PARA, "2 ranges",
              "the ranges must be as many as were recorded");
    r.bytes[1]--;
    tap_fails(HcommAicpuTsTaskCacheExecute("op", r.starts, r.bytes, 2), HCCL_E_PARA, "8 bytes",
              "and as long");
    MUST(HcommAicpuTsTaskCacheClear("op"));
    tap_fails(execute("op", &o), HCCL_E_NOT_FOUND, "cleared", "a cleared tag is not executed");
    tap_ok(!is_hit("op"), "it is a miss");
    tap_fails(execute("op", &o), HCCL_E_PARA, "CacheStart", "a miss is not executed");
    tap_fails(HcommAicpuTsTaskCacheEnd("op"), HCCL_E_PARA, "CacheStart", "End needs Start");
    tap_is(HcommAicpuTsTaskCacheClear("op"), 0, "an absent tag can be cleared");
}

static void record_additions(const char *tag, ThreadHandle thread, operands *o, int count)
{
    start(tag, o);
    MUST(HcommBatchModeStart(NULL));
    for (int i = 0; i < count; i++)
        MUST(add_one(thread, o->output));
    MUST(HcommBatchModeEnd(NULL));
    MUST(HcommAicpuTsTaskCacheEnd(tag));
    MUST(join(thread));
}

static void test_sizes(ThreadHandle thread)
{
    enum { LONGER_THAN_A_RING = 10000, TOO_MANY = (10 << 20) / 64 };
    operands first = {0}, second = {0}, third = {0};

    record_additions("long", thread, &first, LONGER_THAN_A_RING);
    record_additions("huge", thread, &third, TOO_MANY);
    tap_ok(third.output[0] == TOO_MANY && !is_hit("huge"), "what does not fit runs unrecorded");
    tap_ok(is_hit("long") && execute("long", &second) == 0, "it evicts nothing");
    MUST(join(thread));
    tap_is(second.output[0], LONGER_THAN_A_RING, "a recording may be longer than a ring");
}

static void test_incomplete(ThreadHandle thread)
{
    operands o = {0};

    start("broken", &o);
    MUST(add_one(thread, o.output));
    MUST(add_one(0, o.output) != HCCL_E_PTR);
    MUST(HcommAicpuTsTaskCacheEnd("broken"));
    tap_ok(!is_hit("broken"), "a recording is not kept if a task could not be queued");
    MUST(join(thread));
}

/* More tags than the cache has buckets. Each recording copies to a place of its own. */
static void test_many_tags(ThreadHandle thread)
{
    enum { TAGS = 600 };
    static int32_t copies[TAGS];
    operands first = {0}, second = {0};
    char tags[TAGS][16];
    int wrong = 0;

    for (int i = 0; i < TAGS; i++) {
        snprintf(tags[i], sizeof tags[i], "tag %d", i);
        start(tags[i], &first);
        MUST(HcommLocalCopyOnThread(thread, &copies[i], first.input, sizeof *copies));
        MUST(HcommAicpuTsTaskCacheEnd(tags[i]));
    }
    for (int i = 0; i < TAGS; i += 2)
        MUST(HcommAicpuTsTaskCacheClear(tags[i]));
    for (int i = 0; i < TAGS; i++) {
        second.input[0] = i;
        if (is_hit(tags[i]))
            MUST(execute(tags[i], &second));
        MUST(join(thread));
        wrong += copies[i] != (i % 2 ? i : 0);
    }
    tap_is(wrong, 0, "hundreds of tags are kept and cleared each by itself");
}

void test_task_cache(void)
{
    const ThreadHandle lead = new_thread(COMM_ENGINE_AICPU_TS),
                       helper = new_thread(COMM_ENGINE_AICPU_TS);

    test_replay(lead, helper);
    test_order_of_calls();
    test_many_tags(helper);
    test_sizes(lead);
    test_incomplete(lead);
    free_thread(helper);
    tap_ok(is_hit("long"), "a recording outlasts a thread that it does not use");
    free_thread(lead);
    tap_ok(!is_hit("long"), "and ends with one that it does");
}
