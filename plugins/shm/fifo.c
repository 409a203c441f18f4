#include "fifo.h"

#include "base/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

/* In a room's `slot`, common slots are numbered after a link's own. */
enum { FIRST_COMMON = 2 * MOST_SLOTS };

TUTTI_SLOW_PATH HcclResult fifo_reserve(const tutti_endpoint *endpoint, const char *memory,
                                        size_t bytes)
{
    while (fallocate(endpoint->fd, 0, memory - endpoint->segment, (off_t)bytes) != 0) {
        if (errno != EINTR) {
            services->report_errno("reserve staging memory");
            return HCCL_E_OOM;
        }
    }
    return HCCL_SUCCESS;
}

void fifo_start(tutti_link *link)
{
    const geometry *g = &link->endpoint->geometry;
    const int first_own = link->endpoint->spec.rank < link->peer ? 0 : g->slots;

    for (int i = 0; i < g->slots; i++) {
        const size_t offset = g->board_bytes + (size_t)i * g->slot_bytes;
        link->slots[first_own + i] = (char *)link->own + offset;
        link->slots[g->slots - first_own + i] = (char *)link->peers + offset;
        link->free[i] = (uint8_t)(first_own + i);
        link->unreserved |= 1U << (first_own + i);
    }
    link->owned = link->free_count = g->slots;
    link->claimed = NO_SLOT;
}

void fifo_touch(tutti_link *link)
{
    if (link->is_touched)
        return;
    link->is_touched = true;
    link->next_touched = link->endpoint->touched;
    link->endpoint->touched = link;
}

void fifo_flush(tutti_endpoint *endpoint)
{
    for (tutti_link *link = endpoint->touched; link; link = link->next_touched) {
        if (link->holds_loan)
            atomic_store_explicit(&link->own->reads_loan, false, memory_order_release);
        link->is_touched = link->holds_loan = false;
        services->ring(link->letter->sender->bell);
    }
    endpoint->touched = NULL;
}

/* ---- Receipts ---- */

static receipt own_receipt(const tutti_link *link)
{
    return (uint64_t)link->kept << 32 | (uint32_t)link->received;
}

/* A slot that comes back is in the peer's cache, so it is used last. */
static void take_back(tutti_link *link, uint8_t slot)
{
    memmove(link->free + 1, link->free, sizeof link->free - 1);
    link->free[0] = slot;
    link->free_count++;
}

static void confirm(tutti_link *link, receipt r)
{
    const uint32_t news = (uint32_t)r - (uint32_t)link->confirmed;

    if (news > link->sent - link->confirmed) /* older than one that was read from the board */
        return;
    for (const uint64_t end = link->confirmed + news; link->confirmed < end; link->confirmed++) {
        const unsigned i = link->confirmed % CELLS;
        if (link->under_way[i].cargo == IN_COMMON_SLOT)
            link->endpoint->common_readers[link->under_way[i].slot]--;
        else if (link->under_way[i].cargo == IN_SLOT && (r >> (32 + i) & 1))
            link->owned--;
        else if (link->under_way[i].cargo == IN_SLOT)
            take_back(link, link->under_way[i].slot);
    }
}

static void read_board(tutti_link *link)
{
    if (link->confirmed < link->sent)
        confirm(link, atomic_load_explicit(&link->peers->receipt, memory_order_acquire));
}

/* ---- Sending ---- */

static bool has_cell(tutti_link *link)
{
    if (link->sent - link->confirmed == CELLS)
        read_board(link);
    return link->sent - link->confirmed < CELLS;
}

static cell *next_cell(const tutti_link *link)
{
    return &link->own->cells[link->sent % CELLS];
}

TUTTI_SLOW_PATH static HcclResult claim_slot(tutti_link *link)
{
    if (!link->free_count)
        read_board(link);
    if (!link->free_count)
        return HCCL_E_AGAIN;

    const int slot = link->free[link->free_count - 1];
    if (link->unreserved >> slot & 1) {
        const HcclResult status =
            fifo_reserve(link->endpoint, link->slots[slot], link->endpoint->geometry.slot_bytes);
        if (status != HCCL_SUCCESS)
            return status;
        link->unreserved &= ~(1U << slot);
    }
    link->free_count--;
    link->claimed = slot;
    return HCCL_SUCCESS;
}

TUTTI_FAST_PATH HcclResult fifo_claim(tutti_link *link, size_t wanted, tutti_room *room)
{
    if (!has_cell(link))
        return HCCL_E_AGAIN;
    if (wanted <= INLINE_BYTES) {
        *room = (tutti_room){next_cell(link)->payload, INLINE_BYTES, TUTTI_PATH_INLINE, NO_SLOT};
        return HCCL_SUCCESS;
    }
    const HcclResult status = link->claimed == NO_SLOT ? claim_slot(link) : HCCL_SUCCESS;
    if (status == HCCL_SUCCESS)
        *room = (tutti_room){link->slots[link->claimed], link->endpoint->geometry.slot_bytes,
                             TUTTI_PATH_STAGED, link->claimed};
    return status;
}

HcclResult fifo_claim_common(tutti_link *const *links, size_t count, size_t wanted,
                             tutti_room *room)
{
    tutti_endpoint *endpoint = links[0]->endpoint;
    const geometry *g = &endpoint->geometry;
    const int slot = endpoint->next_common;
    char *memory = endpoint->segment + (size_t)slot * g->slot_bytes;

    if (wanted <= INLINE_BYTES)
        return HCCL_E_NOT_FOUND;
    for (size_t i = 0; i < count; i++)
        if (!has_cell(links[i]))
            return HCCL_E_AGAIN;
    for (tutti_link *l = endpoint->links; l && endpoint->common_readers[slot]; l = l->next)
        read_board(l);
    if (endpoint->common_readers[slot])
        return HCCL_E_AGAIN;

    if (!(endpoint->reserved_commons >> slot & 1)) {
        const HcclResult status = fifo_reserve(endpoint, memory, g->slot_bytes);
        if (status != HCCL_SUCCESS)
            return status;
        endpoint->reserved_commons |= 1U << slot;
    }
    endpoint->next_common = (slot + 1) % (2 * g->slots);
    *room = (tutti_room){memory, g->slot_bytes, TUTTI_PATH_STAGED, FIRST_COMMON + slot};
    return HCCL_SUCCESS;
}

static void announce(tutti_link *link, cargo kind, int slot, const tutti_tag *tag)
{
    cell *c = next_cell(link);

    c->cargo = link->under_way[link->sent % CELLS].cargo = (uint8_t)kind;
    c->slot = link->under_way[link->sent % CELLS].slot = (uint8_t)slot;
    c->receipt = own_receipt(link);
    c->tag = *tag;
    atomic_store_explicit(&c->flag, (uint32_t)++link->sent, memory_order_release);
    fifo_touch(link);
    /* Owning the next cell ahead of time halves the trips that its line makes between the cores. */
    __builtin_prefetch(next_cell(link), 1);
}

TUTTI_FAST_PATH void fifo_post(tutti_link *link, const tutti_room *room, size_t bytes,
                               const tutti_tag *tag)
{
    if (room->slot == NO_SLOT) {
        next_cell(link)->inline_bytes = (uint16_t)bytes;
        announce(link, IN_CELL, 0, tag);
    } else if (room->slot < FIRST_COMMON) {
        next_cell(link)->bytes = bytes;
        link->claimed = NO_SLOT;
        announce(link, IN_SLOT, room->slot, tag);
    } else {
        next_cell(link)->bytes = bytes;
        link->endpoint->common_readers[room->slot - FIRST_COMMON]++;
        announce(link, IN_COMMON_SLOT, room->slot - FIRST_COMMON, tag);
    }
}

static uintptr_t place_of(const tutti_link *link, const void *data)
{
    const bool is_near = link->letter->sender->is_this_process;
    return (uintptr_t)data - (is_near ? 0 : (uintptr_t)link->endpoint->arena);
}

static bool fits(uint64_t offset, uint64_t bytes, uint64_t room)
{
    return offset <= room && bytes <= room - offset;
}

bool fifo_reaches(const tutti_link *link, const void *data, size_t bytes)
{
    return link->letter->sender->is_this_process ||
           (fits(place_of(link, data), bytes, link->endpoint->arena_bytes) &&
            atomic_load_explicit(&link->peers->greeting, memory_order_relaxed) == WITH_LOANS);
}

HcclResult fifo_lend(tutti_link *link, const void *data, size_t bytes, const tutti_tag *tag)
{
    if (!has_cell(link))
        return HCCL_E_AGAIN;
    next_cell(link)->bytes = bytes;
    next_cell(link)->place = place_of(link, data);
    announce(link, LENT, 0, tag);
    link->last_loan = link->sent;
    return HCCL_SUCCESS;
}

HcclResult fifo_settle(tutti_link *link)
{
    if (link->confirmed < link->last_loan)
        read_board(link);
    return link->confirmed >= link->last_loan ? HCCL_SUCCESS : HCCL_E_AGAIN;
}

/* ---- Receiving ---- */

static const cell *oldest_cell(const tutti_link *link)
{
    return &link->peers->cells[link->received % CELLS];
}

static HcclResult check_loan(const tutti_link *link)
{
    atomic_thread_fence(memory_order_acquire);
    if (!atomic_load(&link->peers->has_left))
        return HCCL_SUCCESS;
    services->report("rank %d gave up the call before its data was read; its own error says why",
                     link->peer);
    return HCCL_E_REMOTE;
}

/* A thread that leaves waits for this mark to go, as its program may then unmap the buffer. */
static void mark_reading(tutti_link *link)
{
    atomic_store(&link->own->reads_loan, true);
    link->holds_loan = true;
    fifo_touch(link);
}

/* NULL if the cell points outside what is mapped. */
static const char *find_cargo(const tutti_link *link, const cell *c)
{
    const geometry *g = &link->endpoint->geometry;
    const neighbour *sender = link->letter->sender;

    if (c->cargo == LENT && sender->is_this_process)
        return (const char *)(uintptr_t)c->place; // NOLINT(performance-no-int-to-ptr)
    if (c->cargo == LENT)
        return sender->arena && fits(c->place, c->bytes, sender->arena_bytes)
                   ? sender->arena + c->place
                   : NULL;
    if (c->slot >= 2 * g->slots || c->bytes > g->slot_bytes)
        return NULL;
    return c->cargo == IN_SLOT ? link->slots[c->slot]
                               : link->letter->common + c->slot * g->slot_bytes;
}

TUTTI_SLOW_PATH static HcclResult peek_elsewhere(tutti_link *link, const cell *c,
                                                 tutti_packet *packet)
{
    *packet = (tutti_packet){find_cargo(link, c), c->bytes, c->tag};
    if (!packet->data) {
        services->report("the memory shared with rank %d is corrupt; look for stray writes in both",
                         link->peer);
        return HCCL_E_INTERNAL;
    }
    if (c->cargo != LENT)
        return HCCL_SUCCESS;
    if (link->letter->sender->is_this_process)
        mark_reading(link);
    return check_loan(link);
}

HcclResult fifo_peek(tutti_link *link, tutti_packet *packet)
{
    const cell *c = oldest_cell(link);

    if (atomic_load_explicit(&c->flag, memory_order_acquire) != (uint32_t)(link->received + 1))
        return HCCL_E_AGAIN;
    if (c->cargo != IN_CELL || c->inline_bytes > INLINE_BYTES)
        return peek_elsewhere(link, c, packet);
    *packet = (tutti_packet){c->payload, c->inline_bytes, c->tag};
    return HCCL_SUCCESS;
}

static bool wants_slot(tutti_link *link)
{
    const int share = link->endpoint->geometry.slots, most = share + share / 2;

    if (link->owned >= most)
        read_board(link);
    return link->free_count < share && link->owned < most;
}

TUTTI_FAST_PATH HcclResult fifo_release(tutti_link *link)
{
    const cell *c = oldest_cell(link);
    const uint32_t bit = 1U << link->received % CELLS;

    if (c->cargo == LENT && check_loan(link) != HCCL_SUCCESS)
        return HCCL_E_REMOTE;
    confirm(link, c->receipt);
    link->kept &= ~bit;
    if (c->cargo == IN_SLOT && wants_slot(link)) {
        link->kept |= bit;
        link->free[link->free_count++] = c->slot;
        link->owned++;
    }
    link->received++;
    atomic_store_explicit(&link->own->receipt, own_receipt(link), memory_order_release);
    fifo_touch(link);
    return HCCL_SUCCESS;
}
