/* Reading packets from a link: into its buffer, or straight into the caller's. */
#include "link.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

static size_t bytes_buffered(const tutti_link *link)
{
    return link->in.end - link->in.start;
}

/* Adds what it gets to *got. */
static HcclResult read_some(tutti_link *link, char *into, size_t most, size_t *got)
{
    const stripe next = stripe_at(link, link->received);
    const ssize_t bytes = recv(link->sockets[next.index], into, smaller(most, next.bytes), 0);

    if (bytes > 0) {
        *got += (size_t)bytes;
        link->received += (size_t)bytes;
        return HCCL_SUCCESS;
    }
    if (bytes == 0 || (errno != EAGAIN && errno != EINTR))
        return link_fail(link, bytes ? errno : 0);
    link->wants_input = true;
    link_block(link);
    return HCCL_E_AGAIN;
}

/* For a buffer that holds less than a header or an element. */
static HcclResult refill(tutti_link *link, size_t most)
{
    buffer *in = &link->in;

    in->end = bytes_buffered(link);
    memmove(in->data, in->data + in->start, in->end);
    in->start = 0;
    return read_some(link, in->data + in->end, most - in->end, &in->end);
}

static HcclResult find_header(tutti_link *link, size_t most)
{
    header h;

    if (link->has_header)
        return HCCL_SUCCESS;
    while (bytes_buffered(link) < sizeof h) {
        const HcclResult status = refill(link, most);
        if (status != HCCL_SUCCESS)
            return status;
    }
    memcpy(&h, link->in.data + link->in.start, sizeof h);
    if (h.mark != HEADER_MARK) {
        services->report("rank %d has sent what is no packet; see that both ranks run one version "
                         "of Tutti, and that nothing else writes to its sockets",
                         link->peer);
        return HCCL_E_TCP_TRANSFER;
    }
    link->in.start += sizeof h;
    link->has_header = true;
    link->tag = h.tag;
    link->bytes_to_come = h.bytes; /* only ever counted down, so any value is safe */
    return HCCL_SUCCESS;
}

/* How many of the next `bytes` end where an element does, given that `limit` does. */
static size_t whole_elements(size_t bytes, uint64_t limit)
{
    return bytes >= limit ? limit : bytes - bytes % WHOLE_ELEMENTS;
}

static void pass(tutti_link *link, size_t bytes)
{
    link->bytes_to_come -= bytes;
    link->has_header = link->bytes_to_come > 0;
}

HcclResult tcp_peek(tutti_link *link, tutti_packet *packet)
{
    HcclResult status = find_header(link, link->endpoint->buffer_bytes);

    while (status == HCCL_SUCCESS &&
           bytes_buffered(link) < smaller(link->bytes_to_come, WHOLE_ELEMENTS))
        status = refill(link, link->endpoint->buffer_bytes);
    if (status != HCCL_SUCCESS)
        return status;

    link->shown = whole_elements(bytes_buffered(link), link->bytes_to_come);
    *packet = (tutti_packet){link->in.data + link->in.start, link->shown, link->tag};
    return HCCL_SUCCESS;
}

HcclResult tcp_release(tutti_link *link)
{
    link->in.start += link->shown;
    pass(link, link->shown);
    return HCCL_SUCCESS;
}

HcclResult tcp_read(tutti_link *link, const tutti_tag *tag, void *into, size_t most, size_t *got)
{
    HcclResult status = find_header(link, sizeof(header));
    if (status != HCCL_SUCCESS)
        return status;
    if (memcmp(tag, &link->tag, sizeof *tag) != 0 || link->bytes_to_come == 0)
        return HCCL_E_NOT_FOUND;

    const size_t wanted = smaller(most, link->bytes_to_come);
    size_t bytes = smaller(wanted, bytes_buffered(link));
    memcpy(into, link->in.data + link->in.start, bytes);
    link->in.start += bytes;
    if (bytes < wanted)
        status = read_some(link, (char *)into + bytes, wanted - bytes, &bytes);

    *got = whole_elements(bytes, wanted);
    if (*got < bytes) { /* the buffer is empty, and keeps the start of the next element */
        memcpy(link->in.data, (char *)into + *got, bytes - *got);
        link->in.start = 0;
        link->in.end = bytes - *got;
    }
    pass(link, *got);
    if (status != HCCL_SUCCESS && status != HCCL_E_AGAIN)
        return status;
    return *got ? HCCL_SUCCESS : HCCL_E_AGAIN;
}
