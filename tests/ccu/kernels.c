/* CCU kernels written in C: every instruction, every host call, and every way to fail. */
#include "kernels.h"

#include <unistd.h>

static rig rig_on(const rank *self, CcuInsHandle instance, aclrtStream stream)
{
    rig r = {.instance = instance, .stream = stream};

    must(HcclThreadAcquireWithStream(self->comm, COMM_ENGINE_CCU, stream, 0, &r.thread));
    return r;
}

rig open_rig(const rank *self)
{
    CcuInsHandle instance;

    must(HcommCcuInsCreateDefault(NULL, 0, &instance));
    must(HcclCommAssignCcuIns(self->comm, instance));
    return rig_on(self, instance, self->stream);
}

rig second_rig(const rank *self, const rig *first)
{
    aclrtStream stream;

    must(aclrtCreateStream(&stream));
    return rig_on(self, first->instance, stream);
}

CcuResult try_to_register(CcuInsHandle instance, kernel_function *function, const void *argument,
                          CcuKernelHandle *kernel)
{
    const void *given = argument ? argument : "";

    return HcommCcuKernelRegister(instance, 0, "subject", (const void *)function, &given, 1,
                                  kernel);
}

CcuKernelHandle register_kernel(const rig *r, kernel_function *function, const void *argument)
{
    CcuKernelHandle kernel;

    must(HcommCcuKernelRegisterStart(r->instance));
    must(try_to_register(r->instance, function, argument, &kernel));
    must(HcommCcuKernelRegisterEnd(r->instance));
    return kernel;
}

aclError run_kernel(const rig *r, CcuKernelHandle kernel, const uint64_t *arguments)
{
    uint32_t count;

    must(HcommCcuGetTaskArgsNum(kernel, &count));
    must(HcommCcuKernelLaunch(r->thread, kernel, arguments, count));
    return aclrtSynchronizeStream(r->stream);
}

aclError run_once(const rig *r, kernel_function *function, const void *argument)
{
    return run_kernel(r, register_kernel(r, function, argument), NULL);
}

ChannelHandle connect_to(const rank *self, int peer, CommEngine engine)
{
    HcclChannelDesc desc;
    ChannelHandle channel;

    must(HcclChannelDescInit(&desc, 1));
    desc.remoteRank = (uint32_t)peer;
    desc.channelProtocol = COMM_PROTOCOL_UB_CTP;
    must(HcclChannelAcquire(self->comm, engine, &desc, 1, &channel));
    return channel;
}

void await_word(const uint64_t *word, uint64_t wanted)
{
    doing("waiting for a kernel to write %llu", (unsigned long long)wanted);
    while (__atomic_load_n(word, __ATOMIC_ACQUIRE) != wanted)
        usleep(200);
}

CcuVariableHandle variable(uint64_t value)
{
    CcuVariableHandle v;

    must(CcuVariableAlloc(&v));
    must(CcuVariableAssignImm(v, value));
    return v;
}

CcuVariableHandle argument(uint32_t id)
{
    CcuVariableHandle v;

    must(CcuVariableAlloc(&v));
    must(CcuLoadArg(v, id));
    return v;
}

CcuEventHandle event(void)
{
    CcuEventHandle e;

    must(CcuEventAlloc(&e));
    return e;
}

CcuLocalAddrHandle local(const void *address)
{
    CcuLocalAddrHandle place;
    CcuAddressHandle a;
    CcuVariableHandle token;

    must(CcuLocalAddrAlloc(&place, &a, &token));
    must(CcuAddressAssignImm(a, ADDRESS(address)));
    return place;
}

void store(uint64_t *word, CcuVariableHandle value)
{
    must(CcuStoreVar(ADDRESS(word), value, 1));
}

void add(CcuVariableHandle sum, uint16_t term)
{
    must(CcuVariableAddImmToVar(sum, sum, term));
}

int main(void)
{
    test_local();
    test_flow();
    test_channels();
    test_refusals();
    test_host();
    test_stuck();
    return tap_done();
}
