/* Strict mode: one fold tree for every element, wherever it lies and whatever is forced. */
#include "harness/draw.h"
#include "harness/executors.h"
#include "harness/reference.h"
#include "harness/trial.h"

#define STRICT_SETTING .setting = {"HCCL_DETERMINISTIC", "strict"}

enum { OFF, ON, STRICT, UNSET = -1 };

static call sum_of(const operation *op, const rank *self, HcclDataType id, size_t message_bytes)
{
    const data_type *type = type_of(id);
    const uint64_t count = message_bytes / type->bytes / (counts_one_block(op) ? self->size : 1);

    return (call){op, count, type, HCCL_REDUCE_SUM, .values = CANCELLING, .placement = IN_PLACE};
}

/* Whether the result has the tree's bits on every rank. It must be right in any case. */
static bool gives_tree(rank *self, call what)
{
    trial t = trial_start(self, what);
    uint64_t verdicts[MOST_RANKS];
    bool everywhere = true;

    expect_success(aclrtSynchronizeStream(self->stream));
    exchange(self,
             t.layout.span_count == 0 ||
                 follows_fold_tree(&t.call, self->size, t.layout.spans, t.arguments.output),
             verdicts);
    trial_verify(&t);
    for (int i = 0; i < self->size; i++)
        everywhere = everywhere && verdicts[i];
    return everywhere;
}

static HcclComm join_with(const rank *self, int determinism)
{
    HcclCommConfig config;

    HcclCommConfigInit(&config);
    if (determinism != UNSET)
        config.hcclDeterministic = determinism;
    return join(self, &config);
}

/* ---- The bits ---- */

/* Partial results are fp32. It holds every sum of fp8e4m3, and a narrow product hides its last
 * bits. */
static bool order_shows(const call *what)
{
    if (what->reduction == HCCL_REDUCE_PROD)
        return what->type->bytes >= sizeof(float);
    return what->type->id != HCCL_DATA_TYPE_FP8E4M3;
}

static void try_type(rank *self, rank *lax, HcclDataType type, HcclReduceOp reduction)
{
    static const size_t sizes[] = {KIB, 20 * KIB, 300 * KIB};

    for (size_t i = 0; i < LENGTH(sizes); i++) {
        call what = sum_of(self->subject, self, type, sizes[i]);
        what.reduction = reduction;
        what.seed = 1; /* the same elements at every size */
        expect(gives_tree(self, draw_buffers(self, what)));
        if (order_shows(&what))
            expect(!gives_tree(lax, what));
    }
}

static void every_float_type(rank *self)
{
    rank lax = *self;

    lax.comm = join_with(self, OFF);
    force(&lax, "ring");
    for (const data_type *type = data_types; type < data_types + TYPE_COUNT; type++) {
        if (type->kind == FLOATING) {
            try_type(self, &lax, type->id, HCCL_REDUCE_SUM);
            try_type(self, &lax, type->id, HCCL_REDUCE_PROD);
        }
    }
    expect_success(HcclCommDestroy(lax.comm));
}

static void long_messages(rank *self)
{
    for (size_t bytes = MIB; bytes <= 64 * MIB; bytes *= 8) {
        call what = sum_of(self->subject, self, HCCL_DATA_TYPE_FP32, bytes);
        what.seed = 1;
        expect(gives_tree(self, what));
    }
}

static void whatever_is_forced(rank *self)
{
    for (const executor *forced = NULL; next_algorithm(&self->common_dice, NULL, &forced);) {
        if (!forced->operation->reduces)
            continue;
        force(self, forced->name);
        expect(gives_tree(self, sum_of(forced->operation, self, HCCL_DATA_TYPE_FP32, 8 * KIB)));
        expect_executor_unless_declined(self, forced->name);
    }
}

static void ring_falls_back(rank *self)
{
    call what = sum_of(&operations[ALL_REDUCE], self, HCCL_DATA_TYPE_FP32, 8 * KIB);

    force(self, "HostAllReduceSoleRing");
    expect(gives_tree(self, what));
    expect(!strstr(tutti_comm_last_algorithm(self->comm), "Ring"));

    what.reduction = HCCL_REDUCE_MAX;
    run(self, what);
    expect_executor(self, "HostAllReduceSoleRing");
    run(self, sum_of(what.operation, self, HCCL_DATA_TYPE_INT32, 8 * KIB));
    expect_executor(self, "HostAllReduceSoleRing");
}

/* ---- The three ways to ask for it ---- */

static bool is_strict(rank *self)
{
    force(self, "ring");
    return gives_tree(self, sum_of(&operations[ALL_REDUCE], self, HCCL_DATA_TYPE_FP32, 8 * KIB));
}

static bool is_born_strict(const rank *self, int determinism)
{
    rank fresh = *self;

    fresh.comm = join_with(self, determinism);
    const bool result = is_strict(&fresh);
    expect_success(HcclCommDestroy(fresh.comm));
    return result;
}

static HcclResult set_config(int value)
{
    return HcclSetConfig(HCCL_DETERMINISTIC, (HcclConfigValue){value});
}

static int get_config(void)
{
    HcclConfigValue got = {UNSET};

    expect_success(HcclGetConfig(HCCL_DETERMINISTIC, &got));
    return got.value;
}

static void by_variable(rank *self)
{
    const int value = *(const int *)self->subject;

    expect(get_config() == value);
    expect(is_strict(self) == (value == STRICT));
    expect(is_born_strict(self, STRICT) && !is_born_strict(self, OFF) && !is_born_strict(self, ON));

    expect_success(set_config(value == STRICT ? OFF : STRICT));
    expect(get_config() == value);
    expect(is_strict(self) == (value == STRICT));
    expect(is_born_strict(self, UNSET) == (value == STRICT));
}

static void by_call(rank *self)
{
    static const int levels[] = {STRICT, ON, STRICT, OFF};

    expect(get_config() == OFF && !is_strict(self));
    for (size_t i = 0; i < LENGTH(levels); i++) {
        expect_success(set_config(levels[i]));
        expect(get_config() == levels[i]);
        expect(is_strict(self) == (levels[i] == STRICT));
        expect(is_born_strict(self, UNSET) == (levels[i] == STRICT));
        expect(is_born_strict(self, STRICT) && !is_born_strict(self, OFF));
    }
}

static void bad_values(rank *self)
{
    expect_success(set_config(STRICT));
    expect_failure(set_config(STRICT + 1), HCCL_E_PARA, "HCCL_DETERMINISTIC");
    expect_failure(set_config(-1), HCCL_E_PARA, "HCCL_DETERMINISTIC");
    expect_failure(HcclGetConfig(HCCL_DETERMINISTIC, NULL), HCCL_E_PTR, "NULL");
    expect_success(HcclSetConfig(HCCL_CONFIG_RESERVED, (HcclConfigValue){OFF}));
    expect(get_config() == STRICT && is_strict(self));
}

static void test_bits(int size)
{
    static const int tested[] = {ALL_REDUCE, REDUCE_SCATTER};

    for (size_t i = 0; i < LENGTH(tested); i++) {
        const operation *op = &operations[tested[i]];
        test_job((job){every_float_type, size, .subject = op, STRICT_SETTING},
                 "%s on %d ranks follows the tree for every float type, as Ring does not", op->name,
                 size);
        test_job((job){long_messages, size, .subject = op, STRICT_SETTING},
                 "%s on %d ranks follows the tree up to 64 MiB", op->name, size);
    }
    test_job((job){whatever_is_forced, size, STRICT_SETTING},
             "every reduction on %d ranks follows the tree, whatever is forced", size);
}

int main(void)
{
    static const char *const words[] = {[OFF] = "false", [ON] = "true", [STRICT] = "strict"};

    load_executors();
    for (int size = 3; size <= 9; size += 3)
        test_bits(size);
    test_job((job){ring_falls_back, 3, STRICT_SETTING, .logged = "strict mode"},
             "a forced Ring gives way with a warning, but only where order matters");
    for (int value = OFF; value <= STRICT; value++)
        test_job((job){by_variable, 3, .subject = &value,
                       .setting = {"HCCL_DETERMINISTIC", words[value]}},
                 "HCCL_DETERMINISTIC=%s beats HcclSetConfig, and hcclDeterministic beats it",
                 words[value]);
    test_job((job){by_call, .size = 3}, "HcclSetConfig changes present and future communicators");
    test_job((job){bad_values, .size = 3}, "a bad value or another key changes nothing");
    return tap_done();
}
