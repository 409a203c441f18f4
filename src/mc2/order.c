#include "mc2/order.h"

#include "comm/check.h"

#include <inttypes.h>

/* Keeps every sum and product of offsets far from overflowing. */
#define MOST_OFFSET (UINT64_C(1) << 40)

tutti_block tutti_mc2_block(const tutti_mc2_order *order, tutti_mc2_side side, uint32_t turn,
                            int peer)
{
    const tutti_traits *traits = &tutti_operators[order->op];
    const uint64_t unit = tutti_type_of(order->type)->bytes;
    tutti_block first = {order->count, 0};

    if (traits->uneven) {
        first.count = order->shares[side].counts[peer];
        first.offset = first.count ? order->shares[side].offsets[peer] : 0;
    } else if (side == TUTTI_MC2_SENT ? traits->input_per_rank : traits->output_per_rank) {
        first.offset = (uint64_t)peer * (order->stride ? order->stride : order->count);
    }
    return (tutti_block){first.count * unit, (first.offset + turn * first.count) * unit};
}

size_t tutti_mc2_extent(const tutti_mc2_order *order, tutti_mc2_side side, uint32_t turn, int ranks)
{
    size_t end = 0;

    for (int peer = tutti_operators[order->op].uneven ? 0 : ranks - 1; peer < ranks; peer++) {
        const tutti_block block = tutti_mc2_block(order, side, turn, peer);
        end = TUTTI_MAX(end, block.offset + block.count);
    }
    return end;
}

/* ---- Checking ---- */

tutti_status tutti_mc2_check_uneven_ranks(int ranks)
{
    if (ranks <= TUTTI_MC2_MOST_UNEVEN_RANKS)
        return TUTTI_OK;
    return tutti_fail(HCCL_E_NOT_SUPPORT,
                      "MC2 runs AlltoAllV on up to %d ranks, not on %d; call HcclAlltoAllV instead",
                      TUTTI_MC2_MOST_UNEVEN_RANKS, ranks);
}

static tutti_status check_offset(const char *name, uint64_t offset)
{
    if (offset <= MOST_OFFSET)
        return TUTTI_OK;
    return tutti_fail(HCCL_E_PARA,
                      "a %s of %" PRIu64 " lies beyond all memory; see whether it is negative",
                      name, offset);
}

static tutti_status check_shares(const tutti_mc2_shares *shares, int ranks)
{
    tutti_status status = TUTTI_OK;

    for (int i = 0; status == TUTTI_OK && i < ranks; i++) {
        status = tutti_check_count(shares->counts[i]);
        if (status == TUTTI_OK && shares->counts[i])
            status = check_offset("displacement", shares->offsets[i]);
    }
    return status;
}

static tutti_status check_uneven(const tutti_mc2_order *order, int rank, int ranks)
{
    const tutti_mc2_shares *sent = &order->shares[TUTTI_MC2_SENT];
    const tutti_mc2_shares *received = &order->shares[TUTTI_MC2_RECEIVED];

    tutti_status status = tutti_mc2_check_uneven_ranks(ranks);
    if (status == TUTTI_OK)
        status = check_shares(sent, ranks);
    if (status == TUTTI_OK)
        status = check_shares(received, ranks);
    if (status == TUTTI_OK && sent->counts[rank] != received->counts[rank])
        return tutti_fail(HCCL_E_PARA,
                          "rank %d sends itself %" PRIu64 " elements, but receives %" PRIu64
                          "; make its own counts agree",
                          rank, sent->counts[rank], received->counts[rank]);
    return status;
}

static tutti_status check_even(const tutti_mc2_order *order)
{
    if (order->count == 0)
        return tutti_fail(HCCL_E_PARA, "the count is 0; prepare only collectives that have data");
    if (order->stride && order->stride < order->count)
        return tutti_fail(HCCL_E_PARA,
                          "the stride %" PRIu64 " is less than the count %" PRIu64
                          ", so blocks would overlap; give it in elements, or as 0",
                          order->stride, order->count);

    const tutti_status status = tutti_check_count(order->count);
    return status == TUTTI_OK ? check_offset("stride", order->stride) : status;
}

static tutti_status check_buffers(const tutti_mc2_order *order, int ranks)
{
    const char *sent = order->buffers[TUTTI_MC2_SENT],
               *received = order->buffers[TUTTI_MC2_RECEIVED];
    const size_t sent_bytes = tutti_mc2_extent(order, TUTTI_MC2_SENT, order->turns - 1, ranks);
    const size_t received_bytes =
        tutti_mc2_extent(order, TUTTI_MC2_RECEIVED, order->turns - 1, ranks);

    if (!sent || !received)
        return tutti_fail_null(sent ? "recvBuf" : "sendBuf");
    if ((order->op == TUTTI_ALL_TO_ALL &&
         tutti_mc2_overlap(sent, sent_bytes, received, received_bytes)) ||
        (order->op == TUTTI_ALL_TO_ALL_V && sent == received && sent_bytes && received_bytes))
        return tutti_fail(HCCL_E_PARA,
                          "sendBuf and recvBuf overlap, which %s does not allow; pass two buffers",
                          tutti_operators[order->op].name);

    const tutti_status status = tutti_check_buffer("sendBuf", sent, sent_bytes);
    return status == TUTTI_OK ? tutti_check_buffer("recvBuf", received, received_bytes) : status;
}

tutti_status tutti_mc2_order_check(const tutti_mc2_order *order, int rank, int ranks)
{
    const tutti_traits *traits = &tutti_operators[order->op];
    const tutti_type *type;

    if (order->turns == 0 || order->turns > TUTTI_MC2_MOST_TURNS)
        return tutti_fail(HCCL_E_PARA, "repeat is %" PRIu32 "; prepare 1 to %d turns at a time",
                          order->turns, TUTTI_MC2_MOST_TURNS);

    tutti_status status = tutti_check_type(order->type, &type);
    if (status == TUTTI_OK && traits->reduces)
        status = tutti_check_reduction(type, order->reduction);
    if (status == TUTTI_OK)
        status = traits->uneven ? check_uneven(order, rank, ranks) : check_even(order);
    return status == TUTTI_OK ? check_buffers(order, ranks) : status;
}
