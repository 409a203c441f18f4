/* The instructions that need no peer: arithmetic, memory, copies, reductions and signals. */
#include "kernels.h"

#include "../hccl/harness/numbers.h"
#include "../hccl/harness/random.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { BUFFER_BYTES = 4096 };

/* ---- Arithmetic ---- */

static CcuResult arithmetic_kernel(CcuKernelArg results)
{
    static CcuResult (*const of_two[])(uint64_t, uint64_t, uint64_t) = {
        CcuVariableAddVarToVar, CcuVariableSubVarToVar, CcuVariableMulVarToVar,
        CcuVariableAndVarToVar, CcuVariableOrVarToVar,  CcuVariableXorVarToVar,
        CcuVariableShlVarToVar, CcuVariableShrVarToVar};
    const CcuVariableHandle a = argument(0), b = argument(1);
    CcuVariableHandle r[14];

    must(CcuBlockVariableAlloc(r, LENGTH(r)));
    for (size_t i = 0; i < LENGTH(of_two); i++)
        must(of_two[i](r[i], a, b));
    must(CcuVariableAddImmToVar(r[8], a, 65535));
    must(CcuVariableSubImmToVar(r[9], a, 7));
    must(CcuVariableMulImmToVar(r[10], a, 300));
    must(CcuVariableNotVar(r[11], a));
    must(CcuVariableAssignVar(r[12], b));
    must(CcuVariableAssignImm(r[13], 0xFEDCBA9876543210));
    return CcuStoreVar(ADDRESS(results), r[0], LENGTH(r));
}

static void computes(rank *self)
{
    const uint64_t edges[] = {0, 1, 5, 63, 64, UINT32_MAX, UINT64_MAX, draw(&self->own_dice)};
    const rig r = open_rig(self);
    uint64_t got[14];
    const CcuKernelHandle kernel = register_kernel(&r, arithmetic_kernel, got);

    for (size_t i = 0; i < LENGTH(edges) * LENGTH(edges); i++) {
        const uint64_t a = edges[i / LENGTH(edges)], b = edges[i % LENGTH(edges)];
        const uint64_t left = b < 64 ? a << b : 0, right = b < 64 ? a >> b : 0;
        const uint64_t wanted[] = {
            a + b, a - b,     a * b, a & b,   a | b, a ^ b, left,
            right, a + 65535, a - 7, a * 300, ~a,    b,     0xFEDCBA9876543210};

        must(run_kernel(&r, kernel, (uint64_t[]){a, b}));
        for (size_t k = 0; k < LENGTH(wanted); k++)
            if (got[k] != wanted[k])
                fail("result %zu of %#" PRIx64 " and %#" PRIx64 " is %#" PRIx64, k, a, b, got[k]);
    }
}

static const char alphabet[] = "abcdefghijklmnopqrstuvwxyz";

/* An address cannot be read, so each is used to fetch a letter. */
static CcuResult address_kernel(CcuKernelArg letters)
{
    const CcuVariableHandle one = variable(1), three = variable(3);
    const CcuEventHandle done = event();
    CcuLocalAddrHandle from[7];
    CcuAddressHandle a[7], five;
    CcuVariableHandle token;

    for (size_t i = 0; i < LENGTH(a); i++)
        must(CcuLocalAddrAlloc(&from[i], &a[i], &token));
    must(CcuAddressAlloc(&five));
    must(CcuAddressAssignImm(five, 5));
    must(CcuAddressAssignImm(a[0], ADDRESS(alphabet + 1)));
    must(CcuAddressAssignVar(a[1], variable(ADDRESS(alphabet + 2))));
    must(CcuAddressAssignAddr(a[2], a[0]));
    must(CcuAddressAddVarToAddr(a[3], a[0], three));
    must(CcuAddressAddAddrToAddr(a[4], a[0], five));
    must(CcuAddressAddImmToAddr(a[5], a[0], 20));
    must(CcuAddressAssignAddr(a[6], a[5]));
    must(CcuAddressAddAssignVar(a[6], three));
    for (size_t i = 0; i < LENGTH(a); i++)
        must(CcuLocalCopyMemToMem(local((char *)letters + i), from[i], one, done, 1U << i));
    return CcuEventWait(done, 0x7F);
}

static void computes_addresses(rank *self)
{
    const rig r = open_rig(self);
    char letters[8] = "";

    must(run_once(&r, address_kernel, letters));
    expect(strcmp(letters, "bcbegvy") == 0);
}

/* ---- Arguments and words ---- */

enum { MANY = 40 };

static CcuResult words_kernel(CcuKernelArg memory)
{
    uint64_t *words = memory;
    CcuVariableHandle v[MANY];

    must(CcuBlockVariableAlloc(v, MANY));
    must(CcuStoreVar(ADDRESS(words), v[0], MANY));
    for (uint32_t i = 0; i < MANY; i++)
        must(CcuLoadArg(v[i], MANY - 1 - i));

    must(CcuLoadVar(ADDRESS(words + 1), v[0], 2));
    must(CcuLoadVarFromVarAddr(variable(ADDRESS(words + 7)), v[2], 2));
    return CcuStoreVarToVarAddr(variable(ADDRESS(words + MANY)), v[0], 4);
}

static void loads_and_stores(rank *self)
{
    const rig r = open_rig(self);
    uint64_t words[MANY + 5] = {0}, arguments[MANY];
    const CcuKernelHandle kernel = register_kernel(&r, words_kernel, words);

    for (size_t i = 0; i < MANY; i++)
        arguments[i] = 100 + i;
    must(run_kernel(&r, kernel, arguments));
    for (size_t i = 0; i < MANY; i++)
        expect(words[i] == 139 - i);
    expect(memcmp(words + MANY, (uint64_t[]){138, 137, 132, 131, 0}, 5 * sizeof *words) == 0);
}

/* ---- Copies ---- */

typedef struct stretch {
    char *to, *from;
    size_t bytes;
} stretch;

static CcuResult copy_kernel(CcuKernelArg given)
{
    const stretch *s = given;
    const CcuEventHandle done = event();

    must(CcuLocalCopyMemToMem(local(s->to), local(s->from), variable(s->bytes), done, 0x8000));
    return CcuEventWait(done, 0x8000);
}

static CcuResult buffered_copy_kernel(CcuKernelArg given)
{
    const stretch *s = given;
    const CcuVariableHandle bytes = variable(s->bytes);
    const CcuEventHandle done = event();
    CcuBufferHandle block[8], other;

    must(CcuBlockBufferAlloc(block, LENGTH(block)));
    must(CcuBufferAlloc(&other));
    must(CcuLocalCopyMemToBuffer(block[0], local(s->from), bytes, done, 1));
    must(CcuLocalCopyMemToBuffer(other, local(alphabet), variable(sizeof alphabet), done, 2));
    must(CcuEventWait(done, 3));
    must(CcuLocalCopyBufferToMem(local(s->to), block[0], bytes, done, 1));
    return CcuEventWait(done, 1);
}

static void expect_copy(rank *self, const rig *r, kernel_function *function, size_t bytes)
{
    const stretch s = {calloc(bytes + 1, 1), malloc(bytes + 1), bytes};

    doing("copying %zu bytes", bytes);
    expect(s.to && s.from);
    for (size_t i = 0; i <= bytes; i++)
        s.from[i] = (char)(draw(&self->own_dice) | 1);
    must(run_once(r, function, &s));
    expect(memcmp(s.to, s.from, bytes) == 0 && s.to[bytes] == 0);
    free(s.to);
    free(s.from);
}

static void copies(rank *self)
{
    const rig r = open_rig(self);

    expect_copy(self, &r, copy_kernel, 0);
    expect_copy(self, &r, copy_kernel, 13);
    expect_copy(self, &r, copy_kernel, 3 * MIB + 1);
    expect_copy(self, &r, buffered_copy_kernel, 100);
    expect_copy(self, &r, buffered_copy_kernel, 8 * BUFFER_BYTES);
}

/* ---- Reductions ---- */

enum { MOST_TERMS = 8 };

typedef struct reduction {
    const data_type *type, *result_type;
    HcclReduceOp op;
    uint32_t terms;
    size_t count;
    _Alignas(8) char inputs[MOST_TERMS][BUFFER_BYTES], result[4 * BUFFER_BYTES];
} reduction;

static CcuResult memory_reduce_kernel(CcuKernelArg given)
{
    const reduction *x = given;
    const CcuVariableHandle bytes = variable(x->count * x->type->bytes);
    const CcuEventHandle done = event();

    must(CcuLocalCopyMemToMem(local(x->result), local(x->inputs[0]), bytes, done, 1));
    must(CcuEventWait(done, 1));
    must(CcuLocalMemReduce(local(x->result), local(x->inputs[1]), bytes, x->type->id, x->op, done,
                           1));
    return CcuEventWait(done, 1);
}

static CcuResult buffer_reduce_kernel(CcuKernelArg given)
{
    const reduction *x = given;
    const CcuVariableHandle bytes = variable(x->count * x->type->bytes);
    const CcuEventHandle done = event();
    CcuBufferHandle block[MOST_TERMS];

    must(CcuBlockBufferAlloc(block, MOST_TERMS));
    for (uint32_t i = 0; i < x->terms; i++)
        must(CcuLocalCopyMemToBuffer(block[i], local(x->inputs[i]), bytes, done, 1U << i));
    must(CcuEventWait(done, (1U << x->terms) - 1));
    must(CcuLocalBufferReduce(block, x->terms, x->type->id, x->result_type->id, x->op, bytes, done,
                              1));
    must(CcuEventWait(done, 1));
    must(CcuLocalCopyBufferToMem(local(x->result), block[0],
                                 variable(x->count * x->result_type->bytes), done, 1));
    return CcuEventWait(done, 1);
}

static uint64_t bits_of(const data_type *type, int64_t value)
{
    char element[8];

    if (type->kind == FLOATING)
        return encode_float(type, (long double)value);
    store_bits(type, element, (uint64_t)value);
    return load_bits(type, element);
}

/* Each fits every type, and the sums of 16-bit floats are right only if they are rounded once. */
static int64_t term(const reduction *x, uint32_t which, size_t i)
{
    const int64_t value = (int64_t)(mix(which, i) % 251);

    return x->type->kind == UNSIGNED ? value : x->type->bytes == 1 ? value - 125 : 4 * value - 400;
}

static void expect_reduction(const rig *r, kernel_function *function, reduction *x)
{
    doing("reduction %d of %u terms, %s to %s", x->op, x->terms, x->type->name,
          x->result_type->name);
    x->count = BUFFER_BYTES / x->type->bytes;
    for (uint32_t t = 0; t < x->terms; t++)
        for (size_t i = 0; i < x->count; i++)
            store_bits(x->type, x->inputs[t] + i * x->type->bytes, bits_of(x->type, term(x, t, i)));
    must(run_once(r, function, x));

    for (size_t i = 0; i < x->count; i++) {
        int64_t wanted = term(x, 0, i);
        for (uint32_t t = 1; t < x->terms; t++) {
            const int64_t next = term(x, t, i);
            if (x->op == HCCL_REDUCE_SUM)
                wanted += next;
            else if ((next > wanted) == (x->op == HCCL_REDUCE_MAX))
                wanted = next;
        }
        expect(load_bits(x->result_type, x->result + i * x->result_type->bytes) ==
               bits_of(x->result_type, wanted));
    }
}

static void reduces(rank *self)
{
    static const HcclDataType types[] = {
        HCCL_DATA_TYPE_INT8, HCCL_DATA_TYPE_UINT8, HCCL_DATA_TYPE_INT16, HCCL_DATA_TYPE_INT32,
        HCCL_DATA_TYPE_FP16, HCCL_DATA_TYPE_BFP16, HCCL_DATA_TYPE_FP32};
    static const HcclReduceOp ops[] = {HCCL_REDUCE_SUM, HCCL_REDUCE_MAX, HCCL_REDUCE_MIN};
    static reduction x;
    const rig r = open_rig(self);

    for (size_t i = 0; i < LENGTH(types) * LENGTH(ops); i++) {
        x.type = x.result_type = type_of(types[i / LENGTH(ops)]);
        x.op = ops[i % LENGTH(ops)];
        x.terms = 2;
        expect_reduction(&r, memory_reduce_kernel, &x);
        expect_reduction(&r, buffer_reduce_kernel, &x);
        x.terms = MOST_TERMS;
        expect_reduction(&r, buffer_reduce_kernel, &x);
    }
}

static void widens(rank *self)
{
    static const HcclDataType pairs[][2] = {
        {HCCL_DATA_TYPE_INT8, HCCL_DATA_TYPE_INT16},  {HCCL_DATA_TYPE_INT8, HCCL_DATA_TYPE_FP16},
        {HCCL_DATA_TYPE_UINT8, HCCL_DATA_TYPE_BFP16}, {HCCL_DATA_TYPE_UINT8, HCCL_DATA_TYPE_INT32},
        {HCCL_DATA_TYPE_INT8, HCCL_DATA_TYPE_FP32},   {HCCL_DATA_TYPE_INT16, HCCL_DATA_TYPE_INT32},
        {HCCL_DATA_TYPE_FP16, HCCL_DATA_TYPE_FP32},   {HCCL_DATA_TYPE_BFP16, HCCL_DATA_TYPE_FP32}};
    static reduction x = {.op = HCCL_REDUCE_SUM, .terms = 5};
    const rig r = open_rig(self);

    for (size_t i = 0; i < LENGTH(pairs); i++) {
        x.type = type_of(pairs[i][0]);
        x.result_type = type_of(pairs[i][1]);
        expect_reduction(&r, buffer_reduce_kernel, &x);
    }
}

/* ---- Signals, and what the host reserves ---- */

typedef struct reserved {
    uint64_t variables, events;
} reserved;

static CcuResult flags_kernel(CcuKernelArg given)
{
    const reserved *held = given;
    CcuVariableHandle stage, value;
    CcuEventHandle e;

    must(CcuVariableGetByIndex(held->variables, 0, &stage));
    must(CcuVariableGetByIndex(held->variables, 2, &value));
    must(CcuEventGetByIndex(held->events, 1, &e));
    must(CcuEventRecord(e, 0x0101));
    must(CcuEventRecord(e, 0x0100));
    must(CcuVariableAssignImm(stage, 1));
    must(CcuEventWait(e, 0x0003));
    add(value, 1);
    return CcuVariableAssignImm(stage, 2);
}

static void waits_for_all_flags(rank *self)
{
    const rig r = open_rig(self);
    reserved held;
    uint64_t stage, value, flags;

    must(HcommCcuVariableAlloc(r.instance, 0, 3, &held.variables));
    must(HcommCcuEventAlloc(r.instance, 0, 2, &held.events));
    must(HcommCcuVariableGetAddr(held.variables, 0, &stage));
    must(HcommCcuVariableGetAddr(held.variables, 2, &value));
    must(HcommCcuEventGetAddr(held.events, 1, &flags));
    must(HcommCcuKernelLaunch(r.thread, register_kernel(&r, flags_kernel, &held), NULL, 0));

    await_word((uint64_t *)stage, 1);
    usleep(20 * 1000);
    expect(__atomic_load_n((uint64_t *)stage, __ATOMIC_ACQUIRE) == 1);
    *(uint64_t *)value = 41;
    expect(__atomic_fetch_or((uint64_t *)flags, 2, __ATOMIC_RELEASE) == 0x0101);
    must(aclrtSynchronizeStream(r.stream));
    expect(*(uint64_t *)stage == 2 && *(uint64_t *)value == 42 && *(uint64_t *)flags == 0x0100);
}

static CcuResult taker_kernel(CcuKernelArg words)
{
    const CcuVariableHandle v = variable(1);
    char tag[] = "handover";

    store((uint64_t *)words + 2, v);
    must(CcuLocalNotifyWait(tag, 4));
    must(CcuLoadVar(ADDRESS(words), v, 1));
    store((uint64_t *)words + 1, v);
    return CCU_SUCCESS;
}

static CcuResult decoy_kernel(CcuKernelArg unused)
{
    (void)unused;
    must(CcuLocalNotifyRecord("handover!", 4));
    return CcuLocalNotifyRecord("handover", 3);
}

static CcuResult giver_kernel(CcuKernelArg words)
{
    store(words, variable(77));
    return CcuLocalNotifyRecord("handover", 4);
}

static void pairs_tags(rank *self)
{
    const rig first = open_rig(self), second = second_rig(self, &first);
    uint64_t words[3] = {0};

    must(HcommCcuKernelLaunch(first.thread, register_kernel(&first, taker_kernel, words), NULL, 0));
    must(run_once(&second, decoy_kernel, NULL));
    await_word(&words[2], 1);
    usleep(20 * 1000);
    must(run_once(&second, giver_kernel, words));
    must(aclrtSynchronizeStream(first.stream));
    expect(words[1] == 77);
}

void test_local(void)
{
    test_job((job){.body = computes, .size = 1}, "arithmetic on variables agrees with C's");
    test_job((job){.body = computes_addresses, .size = 1}, "so does that on addresses");
    test_job((job){.body = loads_and_stores, .size = 1},
             "40 arguments are loaded first of all, and words are loaded and stored");
    test_job((job){.body = copies, .size = 1}, "copies are exact, through 8 buffers too");
    test_job((job){.body = reduces, .size = 1},
             "every type has every reduction, in memory and in buffers");
    test_job((job){.body = widens, .size = 1}, "a sum of buffers can have a wider type");
    test_job((job){.body = waits_for_all_flags, .size = 1},
             "a wait needs all its flags and clears only those, and the host shares registers");
    test_job((job){.body = pairs_tags, .size = 1}, "kernels on two streams meet by a tag's text");
}
