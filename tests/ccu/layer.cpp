/* The C++ layer. Two ranks run it, and rank 0 reports; the other is only a peer. */
extern "C" {
#include "../tap.h"
}

#include <hccl/hccl.h>
#include <hccl/hccl_res.h>
#include <hcomm/ccu/ccu_launch.h>
#include <hcomm/ccu/ccu_primitives.hpp>
#include <tutti/tutti.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

using namespace AscendC::ccu;
using Words = std::vector<uint64_t>;
using Body = std::function<void()>;

static_assert(!std::is_copy_constructible_v<Array<Variable>> &&
              !std::is_copy_constructible_v<Func>);
static_assert(std::is_move_assignable_v<Array<Event>> && std::is_copy_assignable_v<Loop>);

static CcuInsHandle instance;
static ThreadHandle thread;
static aclrtStream stream;
static uint64_t noted[64];
static size_t notes;

static void must(int status)
{
    if (status != 0) {
        std::fprintf(stderr, "layer: %d: %s\n", status, tutti_last_error());
        std::exit(EXIT_FAILURE);
    }
}

static uint64_t address_of(const void *pointer)
{
    return reinterpret_cast<uintptr_t>(pointer);
}

static CcuResult call_body(CcuKernelArg body)
{
    (*static_cast<const Body *>(body))();
    return CCU_SUCCESS;
}

static CcuResult try_to_register(const Body &body, CcuKernelHandle *kernel)
{
    const void *argument = &body;

    notes = 0;
    must(HcommCcuKernelRegisterStart(instance));
    const CcuResult result = HcommCcuKernelRegister(
        instance, 0, "body", reinterpret_cast<const void *>(call_body), &argument, 1, kernel);
    must(HcommCcuKernelRegisterEnd(instance));
    return result;
}

/* Gives what the kernel has noted. */
static Words run(const Body &body, const Words &arguments = {})
{
    CcuKernelHandle kernel;

    must(try_to_register(body, &kernel));
    must(HcommCcuKernelLaunch(thread, kernel, arguments.data(), arguments.size()));
    must(aclrtSynchronizeStream(stream));
    return {noted, noted + notes};
}

static void note(const Variable &value)
{
    must(Store(address_of(&noted[notes++]), value));
}

static Variable constant(uint64_t value)
{
    Variable v;
    v = value;
    return v;
}

static LocalAddr local(const void *pointer)
{
    LocalAddr place;
    place.addr = address_of(pointer);
    return place;
}

static void compute()
{
    Variable a, b, r;

    must(LoadArg(a, 0));
    must(LoadArg(b, 1));
    for (const auto &expr :
         {a + b, a - b, a * b, a & b, a | b, a ^ b, a << b, a >> b, ~a, a + 9, a - 9, a * 9})
        note(r = expr);
    r = a;
    note(r += b);
    note(r <<= b);
    note(r -= 1);
    note(r *= 2);
}

static void compare()
{
    const Variable four = constant(4), five = constant(5), r = constant(0);

    for (const CondExpr &c :
         {four == five, four != five, (four < five), four <= five, (four > five), four >= five,
          four == 4, four != 4, (four < 4), four <= 4, (four > 4), four >= 4}) {
        CCU_IF (c) {
            r = 1;
        }
        CCU_ELSE {
            r = 0;
        }
        note(r);
    }
    CCU_WHILE (r < five) {
        r += 3;
    }
    CCU_DO {
        r += 10;
    }
    CCU_WHILE (r == 17)
        ;
    note(r);
}

static void assign()
{
    Variable a = constant(1), copy, rebound;
    const Variable alias(a);

    copy = a;
    rebound = Variable(a);
    alias = 2;
    note(a);
    note(copy);
    note(rebound);
}

static void test_variables()
{
    const uint64_t a = 0x1234, b = 5;

    tap_ok(run(compute, {a, b}) == Words{a + b, a - b, a * b, a & b, a | b, a ^ b, a << b, a >> b,
                                         ~a, a + 9, a - 9, a * 9, a + b, (a + b) << b,
                                         ((a + b) << b) - 1, ((a + b) << (b + 1)) - 2},
           "each operator records its instruction");
    tap_ok(run(compare) == Words{0, 1, 1, 1, 0, 0, 1, 0, 0, 1, 0, 1, 27},
           "comparisons steer if, else, while and do");
    tap_ok(run(assign) == Words{2, 1, 2},
           "a copy is an alias, assignment records a move, and a move rebinds");
}

static void test_addresses()
{
    static const char alphabet[] = "abcdefghijklmnopqrstuvwxyz";
    char letters[8] = "";

    run([&] {
        const Variable one = constant(1), two = constant(2);
        LocalAddr start = local(alphabet), from, to = local(letters);
        Address ten;
        Event done;
        const auto fetch = [&] {
            must(LocalCopy(to, from, one, done));
            must(EventWait(done));
            to.addr += one;
        };

        ten = 10;
        from = start;
        from.addr += 1;
        fetch();
        for (const auto &expr : {start.addr + two, two + from.addr, start.addr + ten}) {
            from.addr = expr;
            fetch();
        }
        from = LocalAddr(start);
        start.addr += 25;
        fetch();
    });
    tap_contains(letters, "bcekz", "addresses add up, and pairs are assigned as variables are");
}

static void test_arrays()
{
    uint64_t from[3] = {7, 8, 9}, to[6] = {0}, variables, events, address;
    CcuResult too_many = CCU_SUCCESS;

    must(HcommCcuVariableAlloc(instance, 0, 2, &variables));
    must(HcommCcuEventAlloc(instance, 0, 2, &events));
    const Words got = run([&] {
        Array<Variable> own(3), shared(variables, 2), none(0);
        const Array<Event> flags(events, 2);

        must(Load(address_of(from), own, 3));
        must(Store(constant(address_of(to)), own, 3));
        must(Load(constant(address_of(from + 1)), shared, 2));
        must(Store(address_of(to + 3), shared, 2));
        must(Load(constant(address_of(from)), own[1]));
        must(Store(constant(address_of(to + 5)), own[1]));
        must(Load(address_of(from + 2), own[0]));
        note(own[0]);
        note(Variable(variables, 1));
        note(constant(none.size() + 10 * own.size()));
        too_many = Load(address_of(from), own, 4);
        must(EventRecord(flags[1], 7));
        must(EventWait(Event(events, 1)));
        must(EventRecord("tag"));
        must(EventWait("tag"));
    });
    must(HcommCcuEventGetAddr(events, 1, &address));
    tap_ok(Words(to, to + 6) == Words{7, 8, 9, 8, 9, 7} && got == Words{9, 9, 30},
           "arrays and reservations are loaded and stored");
    tap_is(too_many, CCU_E_PARA, "but not past their end");
    tap_is(*reinterpret_cast<uint64_t *>(address), 6,
           "a wait has a mask of 1 unless it is given one");
}

static void test_subroutines()
{
    static int recordings;
    static Func square_sum([](Variable a, const Variable &b) {
        recordings++;
        a += b;
        a *= a;
        must(Store(address_of(&noted[63]), a));
    });
    CcuResult too_few = CCU_SUCCESS;

    const Words got = run([&] {
        const Variable a = constant(2), b = constant(3), r;
        for (const Variable &second : {b, a}) {
            must(CallFunc<square_sum>(a, second));
            must(Load(address_of(&noted[63]), r));
            note(r);
        }
        too_few = CallFunc<square_sum>(a);
    });
    tap_ok(got == Words{25, 16} && recordings == 1, "a Func is recorded once and called twice");
    tap_is(too_few, CCU_E_PARA, "and takes just its arguments");
}

static void test_loops()
{
    std::vector<int32_t> terms{1, 2, 3, 4, 5, 6, 7, 8}, sums(8, 0);

    run([&] {
        const LocalAddr from = local(terms.data()), to = local(sums.data());
        const Variable bytes = constant(4);
        Array<CcuBuffer> buffers(4);
        Array<Event> done(2);
        const Func body([&] {
            must(LocalCopy(buffers[0], to, bytes, done[0], 1));
            must(LocalCopy(buffers[1], from, bytes, done[0], 2));
            must(EventWait(done[0], 3));
            must(LocalReduce(buffers.data(), 2, HCCL_DATA_TYPE_INT32, HCCL_DATA_TYPE_INT32,
                             HCCL_REDUCE_SUM, bytes, done[0]));
            must(EventWait(done[0]));
            must(LocalCopy(to, buffers[0], bytes, done[0]));
            must(EventWait(done[0]));
        });
        LoopCfg cfg{};
        LoopGroupCfg group_cfg{};
        Variable packed;
        const Loop by_variable(packed, body);

        CcuLoopCfgInit(&cfg);
        CcuLoopGroupCfgInit(&group_cfg);
        cfg.iterNum = 1;
        packed = constant(4 << 13 | 3); /* the loop sees the object's new register */
        LoopGroup all(LoopGroupConfig{1, 0, 16, 2, 1}, 1, {Loop(LoopConfig{4, 4}, body)});
        LoopGroup three(constant(1ULL << 41), constant(0), 1, {by_variable});
        LoopGroup one(group_cfg, 1, {Loop(cfg, body)});
        must(LocalReduce(local(&sums[7]), from, bytes, HCCL_DATA_TYPE_INT32, HCCL_REDUCE_SUM,
                         done[0]));
    });
    tap_ok(sums == std::vector<int32_t>{3, 4, 6, 4, 5, 6, 7, 9},
           "loops run in groups of each form");
}

static CcuResult code_thrown_by(const Body &body)
{
    try {
        body();
    } catch (const detail::CcuException &exception) {
        return exception.code();
    }
    return CCU_SUCCESS;
}

struct Counted {
    static inline int living;
    Counted() noexcept
    {
        living++;
    }
    Counted(const Counted &) noexcept
    {
        living++;
    }
    ~Counted()
    {
        living--;
    }
};

static void test_exceptions()
{
    CcuResult codes[3] = {};
    CcuKernelHandle kernel;

    tap_is(code_thrown_by([] { Event e; }), CCU_E_PTR, "a constructor throws outside a kernel");
    run([&] {
        Variable v;
        codes[0] = code_thrown_by([&] { v += 65536; });
        codes[1] = code_thrown_by([&] { LoopGroup(v, v, v, 1, {}); });
        codes[2] =
            code_thrown_by([&] { LoopGroup(v, v, 1, {Loop(v, v, Func([]() noexcept {}))}); });
    });
    tap_is(codes[0], CCU_E_PARA, "an operand that does not fit throws");
    tap_ok(codes[1] == CCU_E_NOT_SUPPORT && codes[2] == codes[1], "so do the V2 forms");

    tap_is(try_to_register(
               [] {
                   const Counted on_stack;
                   CCU_IF (constant(0) == 0) {
                       throw Counted();
                   }
               },
               &kernel),
           CCU_E_INTERNAL, "an exception that leaves a kernel fails its registration");
    tap_ok(!Counted::living && !std::uncaught_exceptions() && !std::current_exception(),
           "the stack has been unwound, and the exception destroyed");
    tap_is(try_to_register([] { Variable v(99); }, &kernel), CCU_E_INTERNAL, "the layer's too");
    tap_contains(tutti_last_error(), "no reservation 99", "and its cause is told");
    tap_is(try_to_register([] { Variable() += 65536; }, &kernel), CCU_E_INTERNAL,
           "and one of the layer's own checks");
    tap_contains(tutti_last_error(), "above 65535", "whose cause is told as well");
    tap_is(try_to_register(
               [] {
                   const Array<Variable> two(2);
                   const Loop loop(LoopConfig{0, 1}, [&] { Load(address_of(noted), two, 3); });
               },
               &kernel),
           CCU_E_PARA, "a load past an array's end fails it from a body, which returns nothing");
    tap_ok(run(assign) == Words{2, 1, 2}, "the next kernel is unharmed");
}

/* Word 0 is the source, and each transfer has one of the others. */
static Words trade(ChannelHandle channel, uint64_t own)
{
    Words words{own, 0, 0, 100, 100, 0};
    uint64_t token;

    must(HcommCcuGetMemToken(address_of(words.data()), sizeof own, &token));
    run([&] {
        const Variable bytes = constant(4);
        const Event done;
        const CcuBuffer buffer;
        const auto remote = [&](uint64_t word) {
            const Variable base = GetResByChannel<Variable>(channel, 0);
            const Variable key = GetResByChannel<Variable>(channel, 1);
            RemoteAddr place, copy;
            place.addr = base;
            place.addr += word * sizeof own;
            place.token = key;
            copy = place;
            return copy;
        };

        must(WriteVariableWithNotify(channel, constant(address_of(words.data())), 0, 0));
        must(WriteVariableWithNotify(channel, constant(token), 1, 0, 2));
        must(NotifyWait(channel, 0, 3));
        must(Write(channel, remote(1), local(&words[0]), bytes, done));
        must(Read(channel, local(&words[2]), remote(0), bytes, done, 2));
        must(WriteReduce(channel, remote(3), local(&words[0]), bytes, HCCL_DATA_TYPE_INT32,
                         HCCL_REDUCE_SUM, done, 4));
        must(ReadReduce(channel, local(&words[4]), remote(0), bytes, HCCL_DATA_TYPE_INT32,
                        HCCL_REDUCE_MIN, done, 8));
        must(Read(channel, buffer, remote(0), bytes, done, 16));
        must(EventWait(done, 31));
        must(Write(channel, remote(5), buffer, bytes, done));
        must(EventWait(done));
        must(NotifyRecord(channel, 1));
        must(NotifyWait(channel, 1));
    });
    return words;
}

int main()
{
    HcclComm comm;
    HcclChannelDesc desc;
    ChannelHandle channel;
    uint32_t rank;

    must(tutti_comm_init(&comm));
    must(HcclGetRankId(comm, &rank));
    must(aclrtCreateStream(&stream));
    must(HcclThreadAcquireWithStream(comm, COMM_ENGINE_CCU, stream, 0, &thread));
    must(HcommCcuInsCreateDefault(nullptr, 0, &instance));
    must(HcclChannelDescInit(&desc, 1));
    desc.remoteRank = 1 - rank;
    desc.channelProtocol = COMM_PROTOCOL_UB_CTP;
    must(HcclChannelAcquire(comm, COMM_ENGINE_CCU, &desc, 1, &channel));

    const Words traded = trade(channel, 20 + rank);
    if (rank == 0) {
        tap_ok(traded == Words{20, 21, 21, 121, 21, 20}, "every transfer reaches a peer");
        test_variables();
        test_addresses();
        test_arrays();
        test_subroutines();
        test_loops();
        test_exceptions();
    }
    must(HcclBarrier(comm, stream));
    must(aclrtSynchronizeStream(stream));
    must(HcommCcuInsDestroy(instance));
    must(HcclCommDestroy(comm));
    return rank == 0 ? tap_done() : EXIT_SUCCESS;
}
