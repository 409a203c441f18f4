/* A sender waits a while for common room, but then turns to the links' own. */
#include "../tap.h"
#include "channel/channel.h"

enum { RANKS = 3, ENDLESS = 1000 };

static bool has_room;

static HcclResult open_nothing(const tutti_lane_spec *spec, tutti_endpoint **endpoint)
{
    (void)spec, (void)endpoint;
    return HCCL_SUCCESS;
}

static HcclResult connect_at_once(tutti_endpoint *endpoint, int peer, const tutti_address *address,
                                  tutti_link **link)
{
    (void)endpoint, (void)peer, (void)address, (void)link;
    return HCCL_SUCCESS;
}

static HcclResult claim_common(tutti_link *const *links, size_t count, size_t wanted,
                               tutti_room *room)
{
    (void)links, (void)count;
    *room = (tutti_room){.bytes = wanted};
    return has_room ? HCCL_SUCCESS : HCCL_E_AGAIN;
}

static tutti_status reserve(tutti_channel *channel)
{
    tutti_view view = {0};

    return tutti_channel_reserve_common(channel, (int[]){1, 2}, 2, &(tutti_tag){0}, 64, &view);
}

static int count_waits(tutti_channel *channel)
{
    int waits = 0;

    while (waits < ENDLESS && reserve(channel) == HCCL_E_AGAIN)
        waits++;
    return waits;
}

int main(void)
{
    const tutti_transport transport = {
        .open = open_nothing, .connect = connect_at_once, .claim_common = claim_common};
    const tutti_route route = {.transport = &transport}, routes[RANKS] = {route, route, route};
    tutti_channel channel;

    tutti_channel_init(&channel, &(tutti_lane_spec){.size = RANKS}, routes);
    tap_ok(tutti_channel_connect(&channel, 1) && tutti_channel_connect(&channel, 2), "connects");

    const int waits = count_waits(&channel);
    tap_ok(waits > 0 && waits < ENDLESS, "room that stays taken is awaited, but not for ever");
    tap_is(reserve(&channel), HCCL_E_NOT_FOUND, "nor once more for the next packet");

    has_room = true;
    tap_is(reserve(&channel), TUTTI_OK, "room that comes free is used");
    has_room = false;
    tap_is(count_waits(&channel), waits, "and is then awaited as at first");

    tutti_channel_close(&channel);
    return tap_done();
}
