/* A CCU kernel's calls for registers: making them, loading and storing them, and arithmetic. */
#include "ccu/recorder.h"

#include <hcomm/ccu/ccu_primitives_impl.h>

#include <inttypes.h>

/* ---- Allocation ---- */

static void name_variable(tutti_ccu_recorder *r, tutti_ccu_value variable, uint64_t *handle)
{
    if (tutti_ccu_append(&r->variables, variable))
        *handle = r->variables.count - 1;
}

static void name_event(tutti_ccu_recorder *r, tutti_ccu_signal event, uint64_t *handle)
{
    if (tutti_ccu_append(&r->events, event))
        *handle = r->events.count - 1;
}

static void make_variable(tutti_ccu_recorder *r, uint64_t *handle)
{
    name_variable(r, tutti_ccu_new_variable(&r->builder), handle);
}

static void make_address(tutti_ccu_recorder *r, uint64_t *handle)
{
    *handle = tutti_ccu_new_address(&r->builder).number;
}

static void make_event(tutti_ccu_recorder *r, uint64_t *handle)
{
    name_event(r, tutti_ccu_event(tutti_ccu_new_events(&r->builder, 1), 0), handle);
}

static void make_buffer(tutti_ccu_recorder *r, uint64_t *handle)
{
    *handle = tutti_ccu_new_buffers(&r->builder, 1);
}

static CcuResult allocate(void (*make)(tutti_ccu_recorder *, uint64_t *), uint64_t *handles,
                          uint32_t count)
{
    tutti_ccu_require(handles, "the place for the handle");
    if (!count)
        tutti_ccu_refuse(HCCL_E_PARA, "a block has a count of 0; allocate at least one");

    tutti_ccu_recorder *r;
    for (uint32_t i = 0; i < count && (r = tutti_ccu_admit()); i++)
        make(r, &handles[i]);
    return tutti_ccu_conclude();
}

CcuResult CcuVariableAlloc(CcuVariableHandle *variable)
{
    return allocate(make_variable, variable, 1);
}

CcuResult CcuAddressAlloc(CcuAddressHandle *address)
{
    return allocate(make_address, address, 1);
}

CcuResult CcuEventAlloc(CcuEventHandle *event)
{
    return allocate(make_event, event, 1);
}

CcuResult CcuBufferAlloc(CcuBufferHandle *buffer)
{
    return allocate(make_buffer, buffer, 1);
}

CcuResult CcuBlockVariableAlloc(CcuVariableHandle *variables, uint32_t count)
{
    return allocate(make_variable, variables, count);
}

CcuResult CcuBlockEventAlloc(CcuEventHandle *events, uint32_t count)
{
    return allocate(make_event, events, count);
}

CcuResult CcuBlockBufferAlloc(CcuBufferHandle *buffers, uint32_t count)
{
    return allocate(make_buffer, buffers, count);
}

static CcuResult allocate_pair(tutti_ccu_space space, uint64_t *handle, CcuAddressHandle *address,
                               CcuVariableHandle *token)
{
    tutti_ccu_require(handle, "the place for the handle");
    tutti_ccu_require(address, "address");
    tutti_ccu_require(token, "token");

    tutti_ccu_recorder *r = tutti_ccu_admit();
    if (r) {
        make_address(r, address);
        make_variable(r, token);
        const tutti_ccu_pair pair = {tutti_ccu_address_of(*address), tutti_ccu_variable_of(*token)};
        if (tutti_ccu_append(&r->pairs[space], pair))
            *handle = r->pairs[space].count - 1;
    }
    return tutti_ccu_conclude();
}

CcuResult CcuLocalAddrAlloc(CcuLocalAddrHandle *local, CcuAddressHandle *address,
                            CcuVariableHandle *token)
{
    return allocate_pair(TUTTI_CCU_LOCAL, local, address, token);
}

CcuResult CcuRemoteAddrAlloc(CcuRemoteAddrHandle *remote, CcuAddressHandle *address,
                             CcuVariableHandle *token)
{
    return allocate_pair(TUTTI_CCU_REMOTE, remote, address, token);
}

static CcuResult bind_variable(tutti_ccu_value value, CcuVariableHandle *variable)
{
    tutti_ccu_require(variable, "variable");

    tutti_ccu_recorder *r = tutti_ccu_admit();
    if (r)
        name_variable(r, value, variable);
    return tutti_ccu_conclude();
}

CcuResult CcuVariableCreateByChannel(ChannelHandle channel, uint32_t varIndex,
                                     CcuVariableHandle *variable)
{
    return bind_variable(tutti_ccu_channel_variable_of(channel, varIndex), variable);
}

CcuResult CcuVariableGetByIndex(CcuVariableHandle acqHandle, uint32_t index,
                                CcuVariableHandle *variable)
{
    tutti_ccu_require(variable, "variable");

    const uint32_t owner = tutti_ccu_reservation_of(acqHandle, HCOMM_CCU_RES_TYPE_VARIABLE, index);
    return bind_variable(
        (tutti_ccu_value){.bank = TUTTI_CCU_SHARED_VARIABLE, .owner = owner, .number = index},
        variable);
}

CcuResult CcuEventGetByIndex(CcuEventHandle acqHandle, uint32_t index, CcuEventHandle *event)
{
    tutti_ccu_require(event, "event");

    const uint32_t owner = tutti_ccu_reservation_of(acqHandle, HCOMM_CCU_RES_TYPE_EVENT, index);
    tutti_ccu_recorder *r = tutti_ccu_admit();
    if (r)
        name_event(
            r, (tutti_ccu_signal){.kind = TUTTI_CCU_SHARED_EVENT, .owner = owner, .number = index},
            event);
    return tutti_ccu_conclude();
}

/* ---- Arguments and memory ---- */

CcuResult CcuLoadArg(CcuVariableHandle variable, uint32_t argId)
{
    const tutti_ccu_value value = tutti_ccu_variable_of(variable);

    if (argId == UINT32_MAX)
        tutti_ccu_refuse(HCCL_E_PARA, "no launch has an argument %u; number them from 0", argId);
    tutti_ccu_recorder *r = tutti_ccu_admit();
    if (r)
        tutti_ccu_load_argument(&r->builder, value, argId);
    return tutti_ccu_conclude();
}

static bool are_consecutive(const tutti_ccu_recorder *r, CcuVariableHandle first, uint32_t count)
{
    const tutti_ccu_value *run = &r->variables.at[first];

    if (count > r->variables.count - first)
        return false;
    for (uint32_t i = 1; i < count; i++)
        if (run[i].bank != run->bank || run[i].owner != run->owner ||
            run[i].number != run->number + i)
            return false;
    return true;
}

static CcuResult move_words(__typeof__(tutti_ccu_load) *move, tutti_ccu_value address,
                            CcuVariableHandle first, uint32_t count)
{
    const tutti_ccu_value variable = tutti_ccu_variable_of(first);
    tutti_ccu_recorder *r = tutti_ccu_admit();

    if (r && count && are_consecutive(r, first, count))
        move(&r->builder, address, variable, count);
    else
        tutti_ccu_refuse(HCCL_E_PARA,
                         "there is no run of %u consecutive variables from variable %" PRIu64
                         " on; move at least one, and allocate several as a block",
                         count, first);
    return tutti_ccu_conclude();
}

CcuResult CcuLoadVar(uint64_t addr, CcuVariableHandle first, uint32_t num)
{
    return move_words(tutti_ccu_load, tutti_ccu_constant(addr), first, num);
}

CcuResult CcuStoreVar(uint64_t addr, CcuVariableHandle first, uint32_t num)
{
    return move_words(tutti_ccu_store, tutti_ccu_constant(addr), first, num);
}

CcuResult CcuLoadVarFromVarAddr(CcuVariableHandle addr, CcuVariableHandle first, uint32_t num)
{
    return move_words(tutti_ccu_load, tutti_ccu_variable_of(addr), first, num);
}

CcuResult CcuStoreVarToVarAddr(CcuVariableHandle addr, CcuVariableHandle first, uint32_t num)
{
    return move_words(tutti_ccu_store, tutti_ccu_variable_of(addr), first, num);
}

/* ---- Arithmetic ---- */

static CcuResult assign(tutti_ccu_value result, tutti_ccu_value value)
{
    tutti_ccu_recorder *r = tutti_ccu_admit();

    if (r)
        tutti_ccu_assign(&r->builder, result, value);
    return tutti_ccu_conclude();
}

static CcuResult compute(tutti_ccu_value result, tutti_ccu_value left,
                         tutti_ccu_operation operation, tutti_ccu_value right)
{
    tutti_ccu_recorder *r = tutti_ccu_admit();

    if (r)
        tutti_ccu_compute(&r->builder, result, left, operation, right);
    return tutti_ccu_conclude();
}

static CcuResult on_variables(CcuVariableHandle result, CcuVariableHandle left,
                              tutti_ccu_operation operation, tutti_ccu_value right)
{
    return compute(tutti_ccu_variable_of(result), tutti_ccu_variable_of(left), operation, right);
}

static CcuResult add_to_address(CcuAddressHandle result, CcuAddressHandle left,
                                tutti_ccu_value right)
{
    return compute(tutti_ccu_address_of(result), tutti_ccu_address_of(left), TUTTI_CCU_ADD, right);
}

CcuResult CcuVariableAssignImm(CcuVariableHandle result, uint64_t immediate)
{
    return assign(tutti_ccu_variable_of(result), tutti_ccu_constant(immediate));
}

CcuResult CcuVariableAssignVar(CcuVariableHandle result, CcuVariableHandle a)
{
    return assign(tutti_ccu_variable_of(result), tutti_ccu_variable_of(a));
}

CcuResult CcuVariableNotVar(CcuVariableHandle result, CcuVariableHandle a)
{
    return on_variables(result, a, TUTTI_CCU_XOR, tutti_ccu_constant(UINT64_MAX));
}

CcuResult CcuVariableAddVarToVar(CcuVariableHandle result, CcuVariableHandle a, CcuVariableHandle b)
{
    return on_variables(result, a, TUTTI_CCU_ADD, tutti_ccu_variable_of(b));
}

CcuResult CcuVariableSubVarToVar(CcuVariableHandle result, CcuVariableHandle a, CcuVariableHandle b)
{
    return on_variables(result, a, TUTTI_CCU_SUB, tutti_ccu_variable_of(b));
}

CcuResult CcuVariableMulVarToVar(CcuVariableHandle result, CcuVariableHandle a, CcuVariableHandle b)
{
    return on_variables(result, a, TUTTI_CCU_MUL, tutti_ccu_variable_of(b));
}

CcuResult CcuVariableAndVarToVar(CcuVariableHandle result, CcuVariableHandle a, CcuVariableHandle b)
{
    return on_variables(result, a, TUTTI_CCU_AND, tutti_ccu_variable_of(b));
}

CcuResult CcuVariableOrVarToVar(CcuVariableHandle result, CcuVariableHandle a, CcuVariableHandle b)
{
    return on_variables(result, a, TUTTI_CCU_OR, tutti_ccu_variable_of(b));
}

CcuResult CcuVariableXorVarToVar(CcuVariableHandle result, CcuVariableHandle a, CcuVariableHandle b)
{
    return on_variables(result, a, TUTTI_CCU_XOR, tutti_ccu_variable_of(b));
}

CcuResult CcuVariableShlVarToVar(CcuVariableHandle result, CcuVariableHandle a, CcuVariableHandle b)
{
    return on_variables(result, a, TUTTI_CCU_SHL, tutti_ccu_variable_of(b));
}

CcuResult CcuVariableShrVarToVar(CcuVariableHandle result, CcuVariableHandle a, CcuVariableHandle b)
{
    return on_variables(result, a, TUTTI_CCU_SHR, tutti_ccu_variable_of(b));
}

CcuResult CcuVariableAddImmToVar(CcuVariableHandle result, CcuVariableHandle a, uint16_t immediate)
{
    return on_variables(result, a, TUTTI_CCU_ADD, tutti_ccu_constant(immediate));
}

CcuResult CcuVariableSubImmToVar(CcuVariableHandle result, CcuVariableHandle a, uint16_t immediate)
{
    return on_variables(result, a, TUTTI_CCU_SUB, tutti_ccu_constant(immediate));
}

CcuResult CcuVariableMulImmToVar(CcuVariableHandle result, CcuVariableHandle a, uint16_t immediate)
{
    return on_variables(result, a, TUTTI_CCU_MUL, tutti_ccu_constant(immediate));
}

CcuResult CcuAddressAssignImm(CcuAddressHandle result, uint64_t immediate)
{
    return assign(tutti_ccu_address_of(result), tutti_ccu_constant(immediate));
}

CcuResult CcuAddressAssignAddr(CcuAddressHandle result, CcuAddressHandle a)
{
    return assign(tutti_ccu_address_of(result), tutti_ccu_address_of(a));
}

CcuResult CcuAddressAssignVar(CcuAddressHandle result, CcuVariableHandle a)
{
    return assign(tutti_ccu_address_of(result), tutti_ccu_variable_of(a));
}

CcuResult CcuAddressAddVarToAddr(CcuAddressHandle result, CcuAddressHandle a, CcuVariableHandle b)
{
    return add_to_address(result, a, tutti_ccu_variable_of(b));
}

CcuResult CcuAddressAddAddrToAddr(CcuAddressHandle result, CcuAddressHandle a, CcuAddressHandle b)
{
    return add_to_address(result, a, tutti_ccu_address_of(b));
}

CcuResult CcuAddressAddImmToAddr(CcuAddressHandle result, CcuAddressHandle a, uint16_t immediate)
{
    return add_to_address(result, a, tutti_ccu_constant(immediate));
}

CcuResult CcuAddressAddAssignVar(CcuAddressHandle result, CcuVariableHandle b)
{
    return add_to_address(result, result, tutti_ccu_variable_of(b));
}
