/* The plugin by itself, on a real device: two links in one thread, of which one may lie. */
#include "../../plugins/verbs/link.h"
#include "../tap.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

static const tutti_transport *const verbs = &tutti_transport_plugin;
static const tutti_tag tag = {{1, 2}};

static char message[1024];
static int sockets[2];
static tutti_endpoint *endpoints[2];
static tutti_link *links[2]; /* rank 0 is the liar */

TAP_PRINTF(1) static void report(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
}

static HcclResult hand_over(const tutti_lane_spec *spec, int peer, const tutti_address *address,
                            int index, int *socket)
{
    (void)peer;
    (void)address;
    (void)index;
    *socket = sockets[spec->rank];
    return HCCL_SUCCESS;
}

static void disconnect(int socket)
{
    close(socket);
}

static void hang_up(const tutti_lane_spec *spec)
{
    (void)spec;
}

static void require(bool held)
{
    if (held)
        return;
    printf("Bail out! %s\n", message);
    exit(EXIT_FAILURE);
}

static HcclResult dial(int rank)
{
    return verbs->connect(endpoints[rank], !rank, NULL, &links[rank]);
}

static void open_ends(void)
{
    require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, sockets) == 0);
    for (int rank = 0; rank < 2; rank++) {
        const tutti_lane_spec spec = {
            .rank = rank,
            .size = 2,
            .most_bytes = 1 << 20,
            .rdma = {"", -1, .traffic_class = 96, .timeout = 19, .retries = 5, .queue_pairs = 1},
        };
        links[rank] = NULL;
        require(verbs->open(&spec, &endpoints[rank]) == HCCL_SUCCESS);
    }
    require(dial(0) == HCCL_E_AGAIN);
}

static void pair_ends(void)
{
    open_ends();
    require(dial(1) == HCCL_E_AGAIN && dial(0) == HCCL_SUCCESS && dial(1) == HCCL_SUCCESS);
}

static void close_ends(void)
{
    for (int rank = 0; rank < 2; rank++) {
        verbs->leave(&endpoints[rank]->spec, endpoints[rank]);
        verbs->close(endpoints[rank]);
    }
}

static HcclResult await_packet(tutti_packet *packet)
{
    const tutti_time deadline = tutti_deadline(60 * TUTTI_SECOND);
    HcclResult status;

    while ((status = verbs->peek(links[1], packet)) == HCCL_E_AGAIN && tutti_now() < deadline) {
        verbs->has_left(links[1]);
        verbs->settle(links[0]);
    }
    return status;
}

static void expect_refusal(HcclResult got, HcclResult wanted, const char *words, const char *what)
{
    if (!tap_ok(got == wanted && strstr(message, words), "%s is refused", what))
        tap_note("status %d: %s", got, message);
    close_ends();
}

/* ---- Lies ---- */

static void test_greeting(size_t offset, size_t bytes, uint64_t value, const char *what)
{
    greeting g;

    open_ends();
    require(read(sockets[1], &g, sizeof g) == sizeof g);
    memcpy((char *)&g + offset, &value, bytes);
    require(write(sockets[0], &g, sizeof g) == sizeof g);
    expect_refusal(dial(1), HCCL_E_ROCE_TRANSFER, "greeting", what);
}

#define FIELD(name) offsetof(greeting, name), sizeof((greeting){0}.name)

static void test_greetings(void)
{
    test_greeting(FIELD(mark), 0, "another protocol's greeting");
    test_greeting(FIELD(memory), UINT64_MAX - 100, "memory that wraps around");
    test_greeting(FIELD(packet_bytes), 0, "a packet size of 0");
    test_greeting(FIELD(packet_bytes), 3 * LEAST_PACKET_BYTES, "an odd packet size");
    test_greeting(FIELD(packet_bytes), 1U << 31, "a huge packet size");
    test_greeting(FIELD(address_kind), ADDRESS_KINDS, "an unknown kind of address");
    test_greeting(FIELD(mtu), 0, "an unknown MTU");
    test_greeting(FIELD(pair_count), 0, "a greeting with no queue pair");
    test_greeting(FIELD(pair_count), TUTTI_MOST_QUEUE_PAIRS + 1, "a greeting with too many");
}

static void write_to_peer(size_t offset, const void *data, size_t bytes, uint32_t immediate)
{
    link_submit(links[0], 0,
                (work){.kind = CREDIT,
                       .opcode = IBV_WR_RDMA_WRITE_WITH_IMM,
                       .immediate = immediate,
                       .local = memcpy(outgoing_slot(links[0], 0), data, bytes),
                       .bytes = bytes,
                       .remote = links[0]->theirs.memory + offset,
                       .key = links[0]->theirs.key});
}

static void test_packet(header h, size_t bytes, uint32_t number, const char *words,
                        const char *what)
{
    tutti_packet packet;

    pair_ends();
    write_to_peer(slot_offset(0, 0), &h, bytes, number);
    expect_refusal(await_packet(&packet), HCCL_E_ROCE_TRANSFER, words, what);
}

static void test_packets(void)
{
    const header loan = {.bytes = MOST_PACKET_BYTES, .flags = IS_LENT};

    test_packet((header){.bytes = UINT32_MAX}, sizeof(header), 0, "length", "a huge packet");
    test_packet((header){.bytes = 16}, sizeof(header), 0, "length", "a packet that is cut short");
    test_packet((header){0}, sizeof(header) / 2, 0, "length", "half a header");
    test_packet(loan, sizeof(header), 0, "length", "a loan that overflows its slot");
    test_packet((header){0}, sizeof(header), SLOTS, "out of turn", "a packet with no credit");
}

static void test_counts(void)
{
    tutti_packet packet;

    pair_ends();
    write_to_peer(offsetof(credits, incoming), &(uint8_t){1}, 1, CREDIT_NOTICE);
    expect_refusal(await_packet(&packet), HCCL_E_ROCE_TRANSFER, "credit", "an unearned credit");

    pair_ends();
    links[0]->in.released = 1;
    link_send_receipt(links[0]);
    expect_refusal(await_packet(&packet), HCCL_E_ROCE_TRANSFER, "receipt", "an unearned receipt");
}

static void test_stray_loan(void)
{
    tutti_packet packet;

    pair_ends();
    const struct ibv_mr *unlent = links[0]->memory;
    const header h = {tag, 16, IS_LENT, (uintptr_t)unlent->addr, .key = unlent->rkey};
    write_to_peer(slot_offset(0, 0), &h, sizeof h, 0);
    expect_refusal(await_packet(&packet), HCCL_E_REMOTE, "has failed", "reading what was not lent");
}

/* ---- Truths ---- */

static void test_options(void)
{
    struct ibv_qp_attr got;
    struct ibv_qp_init_attr unused;

    pair_ends();
    require(ibv_query_qp(links[0]->pairs[0].qp, &got, IBV_QP_AV | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT,
                         &unused) == 0);
    tap_ok(got.ah_attr.grh.traffic_class == 96 && got.timeout == 19 && got.retry_cnt == 5,
           "the options reach the device");
    close_ends();
}

static void test_unpinned_loan(void)
{
    static char data[1 << 20];
    size_t arrived = 0;
    tutti_packet packet;

    for (size_t i = 0; i < sizeof data; i++)
        data[i] = (char)(i % 251);
    pair_ends();
    require(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){4096, 4096}) == 0);
    require(verbs->lend(links[0], data, sizeof data, &tag) == HCCL_SUCCESS);
    while (arrived < sizeof data && await_packet(&packet) == HCCL_SUCCESS &&
           memcmp(packet.data, data + arrived, packet.bytes) == 0) {
        arrived += packet.bytes;
        verbs->release(links[1]);
    }
    tap_ok(arrived == sizeof data && links[0]->pairs[0].lent == 0,
           "a loan that cannot be pinned is copied");
    close_ends();
}

int main(void)
{
    static const tutti_services library = {.report = report,
                                           .inform = report,
                                           .connect = hand_over,
                                           .disconnect = disconnect,
                                           .hang_up = hang_up};

    verbs->start(&library, NULL);
    test_greetings();
    test_packets();
    test_counts();
    test_stray_loan();
    test_options();
    test_unpinned_loan();
    return tap_done();
}
