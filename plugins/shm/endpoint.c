/* The shm transport: making and ending endpoints and links. */
#include "fifo.h"

#include "base/clock.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* A slot and the data on either side of it stay within a core's own cache. */
enum { SLOT_BYTES = 64 << 10, LEAST_SLOTS = 2 };

#define PROBE_PERIOD (200 * TUTTI_MILLISECOND)

static geometry lay_out(int ranks, int slots, size_t slot_bytes)
{
    const size_t page = (size_t)getpagesize();
    geometry g = {.slots = slots, .slot_bytes = slot_bytes};

    g.common_bytes = 2 * (size_t)slots * slot_bytes;
    g.board_bytes = (sizeof(board) + page - 1) / page * page;
    g.half_bytes = g.board_bytes + (size_t)slots * slot_bytes;
    g.segment_bytes = half_offset(&g, ranks);
    return g;
}

/* The roomiest layout within the limit, or else the smallest that works. */
static geometry geometry_of(const tutti_lane_spec *spec)
{
    geometry g = lay_out(spec->size, MOST_SLOTS, SLOT_BYTES);

    while (g.segment_bytes > spec->most_bytes && g.slots > LEAST_SLOTS)
        g = lay_out(spec->size, g.slots / 2, g.slot_bytes);
    while (g.segment_bytes > spec->most_bytes && g.slot_bytes > (size_t)getpagesize())
        g = lay_out(spec->size, g.slots, g.slot_bytes / 2);
    return g;
}

static void measure(const tutti_lane_spec *spec, size_t *packet_bytes, size_t *window_bytes)
{
    const geometry g = geometry_of(spec);

    *packet_bytes = g.slot_bytes;
    *window_bytes = (size_t)g.slots * g.slot_bytes;
}

static HcclResult open_endpoint(const tutti_lane_spec *spec, tutti_endpoint **result)
{
    tutti_endpoint *endpoint = calloc(1, sizeof *endpoint);
    if (!endpoint) {
        services->report_errno("make an endpoint");
        return HCCL_E_OOM;
    }

    endpoint->spec = *spec;
    endpoint->geometry = geometry_of(spec);
    endpoint->fd = memfd_create("tutti-segment", MFD_CLOEXEC);
    if (endpoint->fd >= 0)
        endpoint->mapping = mapping_create(endpoint->fd, endpoint->geometry.segment_bytes);
    if (!endpoint->mapping) {
        services->report_errno("create shared memory");
        if (endpoint->fd >= 0)
            close(endpoint->fd);
        free(endpoint);
        return HCCL_E_SYSCALL;
    }

    int arena_fd;
    endpoint->segment = endpoint->mapping->base;
    services->share_arena(&arena_fd, &endpoint->arena, &endpoint->arena_bytes);
    *result = endpoint;
    return HCCL_SUCCESS;
}

static void leave(const tutti_lane_spec *spec, tutti_endpoint *endpoint)
{
    mailbox_leave(spec);
    if (!endpoint)
        return;
    for (tutti_link *link = endpoint->links; link; link = link->next) {
        atomic_store(&link->own->has_left, true);
        if (link->peers)
            fifo_touch(link);
    }
    /* Pairs with check_loan: a peer that reads what the program writes next also sees has_left. */
    atomic_thread_fence(memory_order_release);
    fifo_flush(endpoint);

    /* Only a thread of this process sets the mark, and clears it before it waits for anything. */
    for (const tutti_link *link = endpoint->links; link; link = link->next)
        while (link->peers && atomic_load(&link->peers->reads_loan))
            sched_yield();
}

static void close_endpoint(tutti_endpoint *endpoint)
{
    for (tutti_link *link = endpoint->links, *next; link; link = next) {
        next = link->next;
        if (link->letter)
            letter_discard(link->letter);
        free(link);
    }
    mapping_release(endpoint->mapping);
    close(endpoint->fd);
    free(endpoint);
}

static HcclResult add_link(tutti_endpoint *endpoint, int peer, tutti_link **result)
{
    char *half = endpoint->segment + half_offset(&endpoint->geometry, peer);
    const HcclResult status = fifo_reserve(endpoint, half, endpoint->geometry.board_bytes);
    if (status != HCCL_SUCCESS)
        return status;

    tutti_link *link = malloc(sizeof *link);
    if (!link) {
        services->report_errno("make a link");
        return HCCL_E_OOM;
    }
    *link = (tutti_link){
        .endpoint = endpoint, .own = (board *)half, .peer = peer, .next = endpoint->links};
    *result = endpoint->links = link;
    return HCCL_SUCCESS;
}

static HcclResult read_letter(tutti_link *link)
{
    const tutti_endpoint *endpoint = link->endpoint;
    const letter *l = link->letter = mailbox_take(&endpoint->spec, link->peer);

    if (!l)
        return HCCL_E_AGAIN;
    if (l->error == EPIPE) {
        services->report("rank %d awaits rank %d, but that rank has destroyed the communicator or "
                         "failed; its own error says why",
                         endpoint->spec.rank, link->peer);
        return HCCL_E_REMOTE;
    }
    if (l->error) {
        errno = l->error;
        services->report_errno("map a peer's shared memory");
        return HCCL_E_SYSCALL;
    }
    if (l->common_bytes != endpoint->geometry.common_bytes ||
        l->half_bytes != endpoint->geometry.half_bytes) {
        services->report("ranks %d and %d lay out their shared memory differently; give them the "
                         "same list of ranks and the same buffer size",
                         endpoint->spec.rank, link->peer);
        return HCCL_E_PARA;
    }
    link->peers = (board *)l->half;
    fifo_start(link);
    atomic_store(&link->own->greeting, l->sender->arena ? WITH_LOANS : WITHOUT_LOANS);
    fifo_touch(link);
    return HCCL_SUCCESS;
}

static HcclResult connect_link(tutti_endpoint *endpoint, int peer, const tutti_address *address,
                               tutti_link **result)
{
    HcclResult status = *result ? HCCL_SUCCESS : add_link(endpoint, peer, result);
    if (status != HCCL_SUCCESS)
        return status;

    tutti_link *link = *result;
    link->address = address;
    if (!link->has_written)
        status = mailbox_send(&endpoint->spec, peer, address, &endpoint->geometry, endpoint->fd);
    link->has_written = status == HCCL_SUCCESS;
    if (status == HCCL_SUCCESS && !link->letter)
        status = read_letter(link);
    if (status != HCCL_SUCCESS)
        return status;
    return atomic_load(&link->peers->greeting) == NOT_YET ? HCCL_E_AGAIN : HCCL_SUCCESS;
}

/* A process that ends or is killed leaves no mark, but its mailbox closes. */
static bool has_left(tutti_link *link)
{
    const tutti_time now = tutti_now_roughly();

    if (!link->has_ended && now - link->probed_at > PROBE_PERIOD) {
        link->probed_at = now;
        link->has_ended = !mailbox_exists(link->address);
    }
    return link->has_ended || (link->peers && atomic_load(&link->peers->has_left));
}

const tutti_transport tutti_transport_plugin = {
    .abi = TUTTI_TRANSPORT_ABI,
    .name = "shm",
    .help = "shared memory within a host: inline, staged and direct",
    .start = mailbox_open,
    .measure = measure,
    .open = open_endpoint,
    .leave = leave,
    .close = close_endpoint,
    .connect = connect_link,
    .has_left = has_left,
    .claim = fifo_claim,
    .claim_common = fifo_claim_common,
    .post = fifo_post,
    .reaches = fifo_reaches,
    .lend = fifo_lend,
    .settle = fifo_settle,
    .peek = fifo_peek,
    .release = fifo_release,
    .flush = fifo_flush,
};
