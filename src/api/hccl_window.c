/* Symmetric windows. */
#include "api/hccl_check.h"
#include "api/hccl_group.h"
#include "api/hccl_pedantic.h"
#include "channel/arena.h"
#include "comm/symmetric.h"
#include "remote/remote.h"
#include "stream/device.h"

#include <hccl/hccl.h>
#include <hccl/hccl_sym_win.h>

#include <inttypes.h>

static tutti_status check_range(const void *start, uint64_t bytes, uint32_t flag)
{
    if (flag != 1)
        return tutti_fail(HCCL_E_PARA, "flag is %u; pass 1, which makes the window symmetric",
                          flag);
    if (!bytes)
        return tutti_fail(HCCL_E_PARA, "the size is 0; register 1 byte at least");
    if (!tutti_process_has((uintptr_t)start, bytes))
        return tutti_fail(HCCL_E_PARA,
                          "the %" PRIu64 " bytes at %p are not all memory; allocate or map them",
                          bytes, start);
    return tutti_pedantic_check_memory("addr", start, bytes);
}

/* The stream and the device memory of the cards are what TUTTI_PEDANTIC wants of any caller. */
static tutti_status swap_cards(HcclComm comm, tutti_symmetric_card *own, tutti_symmetric_card *all)
{
    tutti_stream *stream;
    tutti_status status = tutti_stream_create(TUTTI_NO_DEVICE, &stream);
    if (status != TUTTI_OK)
        return status;

    void *handle = tutti_stream_handle(stream);
    status = HcclAllGather(own, all, sizeof *own, HCCL_DATA_TYPE_UINT8, comm, handle);
    if (status == TUTTI_OK) {
        tutti_stream_wait(stream, TUTTI_FOREVER);
        status = tutti_stream_take_failure(stream);
    }
    if (tutti_stream_revoke(stream, handle))
        tutti_stream_destroy(stream);
    return status;
}

static tutti_status check_sizes(const tutti_symmetric_card *cards, uint32_t count)
{
    for (uint32_t rank = 1; rank < count; rank++)
        if (cards[rank].bytes != cards->bytes)
            return tutti_fail(HCCL_E_PARA,
                              "the window has %" PRIu64 " bytes on rank 0 but %" PRIu64
                              " on rank %u; register the same size on every rank",
                              cards->bytes, cards[rank].bytes, rank);
    return TUTTI_OK;
}

static tutti_status open_together(HcclComm comm, uint32_t rank, uint32_t size,
                                  tutti_symmetric_card own, HcclCommSymWindow *handle)
{
    void *memory;
    tutti_status status = tutti_arena_allocate(size * sizeof own, tutti_device_in_use(), &memory);
    if (status != TUTTI_OK)
        return status;

    tutti_symmetric_card *cards = memory;
    cards[rank] = own;
    status = swap_cards(comm, &cards[rank], cards);
    if (status == TUTTI_OK)
        status = check_sizes(cards, size);
    if (status == TUTTI_OK)
        status = tutti_symmetric_open(comm, cards, handle);
    tutti_arena_free(cards);
    return status;
}

HcclResult HcclCommSymWinRegister(HcclComm comm, void *addr, uint64_t size,
                                  HcclCommSymWindow *winHandle, uint32_t flag)
{
    uint32_t rank, ranks;

    if (!addr || !winHandle)
        return tutti_fail_null(addr ? "winHandle" : "addr");
    if (tutti_group_is_open())
        return tutti_fail(HCCL_E_NOT_SUPPORT, "a window cannot be registered in a group; do so "
                                              "before HcclGroupStart");
    tutti_status status = HcclGetRankId(comm, &rank);
    if (status == TUTTI_OK)
        status = HcclGetRankSize(comm, &ranks);
    if (status == TUTTI_OK)
        status = check_range(addr, size, flag);
    if (status != TUTTI_OK)
        return status;
    return open_together(comm, rank, ranks, tutti_symmetric_card_of(addr, size), winHandle);
}

HcclResult HcclCommSymWinDeregister(HcclCommSymWindow winHandle)
{
    return tutti_symmetric_close(winHandle);
}

HcclResult HcclCommSymWinGet(HcclComm comm, void *ptr, size_t size, HcclCommSymWindow *winHandle,
                             size_t *offset)
{
    tutti_comm *locked;

    if (!ptr)
        return tutti_fail_null("ptr");
    if (!winHandle || !offset)
        return tutti_fail_null(offset ? "winHandle" : "offset");
    const tutti_status status = tutti_comm_lock(comm, &locked);
    if (status != TUTTI_OK)
        return status;

    tutti_comm_unlock(locked);
    if (!size)
        return tutti_fail(HCCL_E_PARA, "the size is 0; ask for 1 byte at least");
    *winHandle = tutti_symmetric_find(comm, ptr, size, offset);
    if (*winHandle)
        return HCCL_SUCCESS;
    /* Quietly, as programs ask in order to choose a path. */
    return tutti_fail_quietly(HCCL_E_NOT_FOUND,
                              "no window holds the %zu bytes at %p; register them with "
                              "HcclCommSymWinRegister",
                              size, ptr);
}

HcclResult HcclSymWinGetPeerPointer(HcclCommSymWindow winHandle, size_t offset, uint32_t peerRank,
                                    void **ptr)
{
    return ptr ? tutti_symmetric_reach(winHandle, peerRank, offset, ptr) : tutti_fail_null("ptr");
}
