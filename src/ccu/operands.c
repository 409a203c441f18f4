/* operands.c - what the handles in a kernel's calls stand for in its program. */
#include "ccu/instance.h"
#include "ccu/recorder.h"
#include "hcomm/channel.h"

#include <inttypes.h>
#include <stdio.h>

/* Where all channels are. */
enum { DIE_OF_CHANNELS = 0 };

bool tutti_ccu_knows(const char *noun, uint64_t handle, size_t count)
{
    if (handle >= count)
        tutti_ccu_refuse(HCCL_E_NOT_FOUND,
                         "there is no %s %" PRIu64 "; pass a handle that this kernel has made",
                         noun, handle);
    return handle < count;
}

tutti_ccu_value tutti_ccu_variable_of(CcuVariableHandle handle)
{
    const tutti_ccu_recorder *r = tutti_ccu_recording();

    if (!r || !tutti_ccu_knows("variable", handle, r->variables.count))
        return tutti_ccu_constant(0);
    return r->variables.at[handle];
}

tutti_ccu_value tutti_ccu_address_of(CcuAddressHandle handle)
{
    const tutti_ccu_recorder *r = tutti_ccu_recording();

    if (r)
        tutti_ccu_knows("address", handle, r->builder.program.addresses);
    return (tutti_ccu_value){.bank = TUTTI_CCU_ADDRESS, .number = handle};
}

tutti_ccu_place tutti_ccu_buffer_of(CcuBufferHandle handle)
{
    const tutti_ccu_recorder *r = tutti_ccu_recording();

    if (r)
        tutti_ccu_knows("buffer", handle, r->builder.program.buffers);
    return tutti_ccu_buffer((uint32_t)handle);
}

tutti_ccu_signal tutti_ccu_event_of(CcuEventHandle handle, uint16_t mask)
{
    const tutti_ccu_recorder *r = tutti_ccu_recording();

    if (!r || !tutti_ccu_knows("event", handle, r->events.count))
        return TUTTI_CCU_UNSIGNALLED;

    tutti_ccu_signal event = r->events.at[handle];
    event.mask = mask;
    return event;
}

static void settle_on(tutti_ccu_recorder *r, int die)
{
    if (r->kernel->die == TUTTI_CCU_ANY_DIE)
        r->kernel->die = die;
    if (r->kernel->die == die)
        return;
    tutti_ccu_refuse(HCCL_E_PARA,
                     "both dies are used; keep its reservations on one, which is die %d if it "
                     "has channels",
                     DIE_OF_CHANNELS);
    tutti_ccu_doom(r, HCCL_E_PARA);
}

static uint32_t channel_of(ChannelHandle handle)
{
    tutti_ccu_recorder *r = tutti_ccu_recording();
    tutti_remote *remote;
    uint32_t number = 0;

    if (!r)
        return 0;
    tutti_ccu_refuse_with(tutti_ccu_channel_remote(handle, &remote));
    if (r->refusal != TUTTI_OK)
        return 0;

    tutti_ccu_kernel *kernel = r->kernel;
    while (number < kernel->channels.count && kernel->channels.at[number] != remote)
        number++;
    if (number < kernel->channels.count || !tutti_ccu_append(&kernel->channels, remote))
        tutti_remote_release(remote);
    settle_on(r, DIE_OF_CHANNELS);
    return number;
}

static tutti_ccu_pair pair_of(tutti_ccu_space space, const char *noun, uint64_t handle)
{
    const tutti_ccu_recorder *r = tutti_ccu_recording();

    if (!r || !tutti_ccu_knows(noun, handle, r->pairs[space].count))
        return (tutti_ccu_pair){0};
    return r->pairs[space].at[handle];
}

tutti_ccu_place tutti_ccu_local_of(CcuLocalAddrHandle handle)
{
    return tutti_ccu_local(pair_of(TUTTI_CCU_LOCAL, "local address", handle).address);
}

tutti_ccu_place tutti_ccu_remote_of(ChannelHandle channel, CcuRemoteAddrHandle handle)
{
    const uint32_t number = channel_of(channel);
    const tutti_ccu_pair pair = pair_of(TUTTI_CCU_REMOTE, "remote address", handle);

    return tutti_ccu_remote(number, pair.address, pair.token);
}

static void check_index(const char *noun, uint32_t index, uint32_t count)
{
    if (index >= count)
        tutti_ccu_refuse(HCCL_E_PARA, "a channel has no %s %u; use 0 to %u", noun, index,
                         count - 1);
}

tutti_ccu_signal tutti_ccu_notify_of(ChannelHandle channel, uint32_t index, uint16_t mask)
{
    const uint32_t number = channel_of(channel);

    check_index("notify", index, TUTTI_CCU_CHANNEL_NOTIFIES);
    return tutti_ccu_notify(number, index, mask);
}

tutti_ccu_value tutti_ccu_channel_variable_of(ChannelHandle channel, uint32_t index)
{
    const uint32_t number = channel_of(channel);

    check_index("variable", index, TUTTI_CCU_CHANNEL_VARIABLES);
    return tutti_ccu_channel_variable(number, index);
}

/* Takes over the caller's hold. */
static uint32_t share(tutti_ccu_recorder *r, tutti_ccu_cells *cells, const char *name)
{
    tutti_ccu_kernel *kernel = r->kernel;
    uint32_t owner = 0;

    while (owner < kernel->shares.count && kernel->shares.at[owner] != cells)
        owner++;
    if (owner == kernel->shares.count && tutti_ccu_append(&kernel->shares, cells))
        tutti_ccu_new_share(&r->builder, cells->at, cells->count, name);
    else
        tutti_ccu_cells_release(cells);
    return owner;
}

tutti_ccu_signal tutti_ccu_tag_of(const char *tag, uint16_t mask)
{
    tutti_ccu_recorder *r = tutti_ccu_recording();
    tutti_ccu_cells *cells;

    if (!r || !tutti_ccu_require(tag, "notifyTag"))
        return TUTTI_CCU_UNSIGNALLED;
    tutti_ccu_refuse_with(tutti_ccu_cells_of_tag(r->device, tag, &cells));
    if (r->refusal != TUTTI_OK)
        return TUTTI_CCU_UNSIGNALLED;
    return (tutti_ccu_signal){.kind = TUTTI_CCU_TAG, .owner = share(r, cells, tag), .mask = mask};
}

uint32_t tutti_ccu_reservation_of(uint64_t handle, HcommCcuResType type, uint32_t index)
{
    tutti_ccu_recorder *r = tutti_ccu_recording();
    tutti_ccu_cells *cells;
    char name[sizeof "reservation " + 20];

    if (!r)
        return 0;
    tutti_ccu_refuse_with(
        tutti_ccu_find_reservation((tutti_ccu_name){r->device, handle}, type, index, &cells));
    if (r->refusal != TUTTI_OK)
        return 0;

    snprintf(name, sizeof name, "reservation %" PRIu64, handle);
    settle_on(r, cells->die);
    return share(r, cells, name);
}
