/* The tcp transport hands on just the payloads that a stream of bytes holds, each under its tag.
 *
 * The input's first bytes choose, in turn, how much arrives and how it is asked for. The rest is
 * the stream.
 */
#include "../../plugins/tcp/link.h"
#include "target.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { CHOICES = 16 };

/* A reading of the stream that owes nothing to the transport's buffers. */
typedef struct reference {
    const uint8_t *next, *end;
    header present; /* with the bytes that are yet to come */
} reference;

static const tutti_transport *const tcp = &tutti_transport_plugin;
static int pair[2];

static void ignore(const char *format, ...)
{
    (void)format;
}

static void watch_nothing(int fd, bool reading, bool writing)
{
    (void)fd, (void)reading, (void)writing;
}

static bool always(void)
{
    return true;
}

static void hang_up_nothing(const tutti_lane_spec *spec)
{
    (void)spec;
}

static void disconnect(int socket)
{
    close(socket);
}

static HcclResult connect_pair(const tutti_lane_spec *spec, int peer, const tutti_address *address,
                               int index, int *socket)
{
    (void)spec, (void)peer, (void)address, (void)index;
    require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, pair) == 0, "there are sockets");
    *socket = pair[0];
    return HCCL_SUCCESS;
}

static const tutti_services library = {
    .report = ignore,
    .inform = ignore,
    .connect = connect_pair,
    .disconnect = disconnect,
    .hang_up = hang_up_nothing,
    .watch = watch_nothing,
    .may_sleep = always,
};

/* False at the end of the stream, and where it stops making sense. */
static bool find_packet(const reference *r, header *packet)
{
    *packet = r->present;
    if (packet->bytes)
        return true;
    if ((size_t)(r->end - r->next) < sizeof *packet)
        return false;
    memcpy(packet, r->next, sizeof *packet);
    return packet->mark == HEADER_MARK;
}

static void compare(reference *r, const tutti_packet *got)
{
    header due;

    require(find_packet(r, &due), "nothing comes but packets");
    r->next += r->present.bytes ? 0 : sizeof due;
    require(memcmp(&got->tag, &due.tag, sizeof due.tag) == 0, "a packet has its own tag");
    require(got->bytes <= smaller(due.bytes, (size_t)(r->end - r->next)), "and no more bytes");
    require(got->bytes || !due.bytes, "only an empty packet is shown empty");
    require(memcmp(got->data, r->next, got->bytes) == 0, "its bytes are those that were sent");
    r->next += got->bytes;
    r->present = due;
    r->present.bytes -= got->bytes;
}

static HcclResult take_by_peeking(tutti_link *link, reference *r)
{
    tutti_packet packet;
    const HcclResult status = tcp->peek(link, &packet);

    if (status != HCCL_SUCCESS)
        return status;
    compare(r, &packet);
    require(!r->present.bytes || packet.bytes % WHOLE_ELEMENTS == 0, "no element is cut");
    return tcp->release(link);
}

static HcclResult take_by_reading(tutti_link *link, reference *r, size_t most, bool expects_it)
{
    char *into = malloc(most); /* so that a sanitizer sees a write past its end */
    header due;

    find_packet(r, &due);
    tutti_packet packet = {into, .tag = due.tag};
    packet.tag.words[1] += !expects_it;
    const HcclResult status = tcp->read(link, &packet.tag, into, most, &packet.bytes);
    if (status == HCCL_SUCCESS)
        compare(r, &packet);
    free(into);
    return status == HCCL_E_NOT_FOUND ? take_by_peeking(link, r) : status;
}

static void receive_all(tutti_link *link, const uint8_t *choices, reference *r)
{
    const uint8_t *unsent = r->next;
    HcclResult status = HCCL_E_AGAIN;
    header left;

    for (size_t turn = 0; status == HCCL_SUCCESS || status == HCCL_E_AGAIN; turn++) {
        const size_t choice = choices[turn % CHOICES], amount = 1 + choice * choice / 8;

        if (status == HCCL_E_AGAIN && unsent < r->end)
            unsent += write(pair[1], unsent, smaller(amount, (size_t)(r->end - unsent)));
        else if (status == HCCL_E_AGAIN)
            shutdown(pair[1], SHUT_WR);
        status = choice % 2 ? take_by_reading(link, r, amount, choice % 8 != 7)
                            : take_by_peeking(link, r);
        tcp->flush(link->endpoint);
    }

    const size_t rest = (size_t)(r->end - r->next) - (r->present.bytes ? 0 : sizeof left);
    require(!find_packet(r, &left) || rest < left.bytes, "every whole packet comes");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    const tutti_lane_spec spec = {.size = 2}; /* with no memory to spare, buffers are small */
    tutti_address address = {0};
    tutti_endpoint *endpoint = NULL;
    tutti_link *link = NULL;

    if (bytes < CHOICES)
        return 0;
    require(tcp->start(&library, &address) == HCCL_SUCCESS &&
                tcp->open(&spec, &endpoint) == HCCL_SUCCESS &&
                tcp->connect(endpoint, 1, &address, &link) == HCCL_SUCCESS,
            "a link can be made");
    receive_all(link, data, &(reference){data + CHOICES, .end = data + bytes});
    tcp->leave(&spec, endpoint);
    tcp->close(endpoint);
    close(pair[1]);
    return 0;
}
